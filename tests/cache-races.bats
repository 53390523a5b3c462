#!/usr/bin/env bats
# Files that change while a step reads them.

load helpers/cache

@test "a source or header that is edited during its parse is parsed again, and kept rightly" {
    local file
    for file in src/k.c inc/value.h; do
        rm -rf a cache
        c_source a 'VALUE + 1000' '#include "value.h"'
        write a/inc/value.h '#define VALUE 1000'
        wrap clang-22 "$(command -v clang-22)" "! grep -q 1000 a/$file || sed -i s/1000/2000/ a/$file"
        parse a --clang ./clang-22
        disassemble a/k.bc
        assert_output --partial 'i64 3000'
        sed -i s/2000/1000/ "a/$file"
        GPU_STAGES_CACHED_ONLY=1 exits 75 gpu-ir-gen --arch 90 "-I$PWD/a/inc" --clang ./clang-22 \
            -o a/k.bc "$PWD/a/src/k.c"
    done
    wrap clang-22 "$(command -v clang-22)" 'echo >>a/inc/value.h'
    fails gpu-ir-gen --arch 90 -Ia/inc --clang ./clang-22 -o a/k.bc a/src/k.c
    assert_output --partial 'value.h keeps changing while it is read'
}

# swap_during_parse BEFORE DURING: commands that make sub/value.h a/one's, and then a/two's.
swap_during_parse() {
    c_source a VALUE '#include "sub/value.h"'
    write a/one/value.h '#define VALUE 7001'
    write a/two/value.h '#define VALUE 7002'
    eval "$1"
    wrap clang-22 "$(command -v clang-22)" "[ -e swapped ] || { touch swapped; $2; }"
    let_the_clock_tick # or new files alone would cause a second parse
    parse a --clang ./clang-22
    disassemble a/k.bc
    assert_output --partial 'i64 7002'
    hits a --clang ./clang-22
    rm -r a cache swapped
}

@test "a link or a folder that is swapped during a parse is seen" {
    swap_during_parse 'ln -s ../one a/inc/sub' 'ln -sfn ../two a/inc/sub'
    swap_during_parse 'mkdir a/inc/sub; ln -s ../../chosen.h a/inc/sub/value.h; ln -s one/value.h a/chosen.h' \
        'ln -sf two/value.h a/chosen.h'
    swap_during_parse 'mv a/one a/inc/sub' 'mv a/inc/sub a/one; mv a/two a/inc/sub'
}

@test "a header that is edited while the result is being fetched is seen" {
    c_source a VALUE '#include "value.h"'
    write a/inc/value.h '#define VALUE 7001'
    parse a
    local entry=(cache/*/*.result)
    mv "${entry[0]}" result && mkfifo "${entry[0]}"
    timeout 300 sh -c "exec >${entry[0]} && sed -i s/7001/7002/ a/inc/value.h && cat result" 3>&- &
    parse a
    disassemble a/k.bc
    assert_output --partial 'i64 7002'
}
