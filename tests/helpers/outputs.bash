# digest_outputs BUILD_FOLDER: a line for each dump, library and pack, to compare builds by.
digest_outputs() (
    cd "$1" || exit
    find . -regextype egrep -regex '\./([^/]*\.gpu/sm_.*\.(bc|ptx|cubin)|[^/]*\.(a|gpupack))' \
        -print0 | sort -z | xargs -0 --no-run-if-empty md5sum
)
