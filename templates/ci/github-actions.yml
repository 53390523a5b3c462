# Copy to .github/workflows/kernels.yml. It needs no GPU.
#
# Set the repository variable GPU_STAGES_IMAGE to a container image that has GPU Stages, a CUDA
# toolkit with nvdisasm, CMake 4.4 and Ninja. Pin it: the baselines hold for one toolchain.
# The project calls add_gpu_dump_test, whose failures become annotations on the kernels' lines.
name: Kernels

on: [push, pull_request]

permissions:
  contents: read

jobs:
  kernels:
    runs-on: ubuntu-latest
    container: ${{ vars.GPU_STAGES_IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        id: build
        run: |
          cmake -S . -B build -G Ninja
          cmake --build build
      - name: Check
        run: |
          ctest --test-dir build -R '.-dumps$' --no-tests=error --output-on-failure
      - name: Report
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: |
          gpu-inspect report --html -o kernels.html build
          gpu-inspect report --markdown --sort registers -o kernels.md build
          # The heading and the first 50 kernels.
          head -n 52 kernels.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        with:
          name: kernels
          path: kernels.html
