# Add to .gitlab-ci.yml. It needs no GPU.
#
# Set the CI/CD variable GPU_STAGES_IMAGE to a container image that has GPU Stages, a CUDA toolkit
# with nvdisasm, CMake 4.4 and Ninja. Pin it: the baselines hold for one toolchain.
# The project calls add_gpu_dump_test, whose JUnit files show each kernel in the merge request.
kernels:
  image: $GPU_STAGES_IMAGE
  script:
    - |
      cmake -S . -B build -G Ninja
      cmake --build build
      gpu-inspect report --html -o kernels.html build
      ctest --test-dir build -R '.-dumps$' --no-tests=error --output-on-failure
  artifacts:
    when: always
    expose_as: Kernel report
    paths:
      - kernels.html
    reports:
      junit: build/**/*-dumps.xml
