#!/usr/bin/env bats
# The remote cache, against nginx on loopback.

# Bats runs each test in a subshell, and nginx's variables are not the shell's.
# shellcheck disable=SC2016,SC2030,SC2031

load helpers/cache
load helpers/nginx

setup() {
    enter_sandbox
    PATH=$PATH:/usr/sbin require_command nginx
    export no_proxy=127.0.0.1
    c_source a VALUE '#include "value.h"' '#warning from the first machine'
    write a/inc/value.h '#define VALUE 1'
    cp -r a b
}

teardown() {
    stop_nginx
}

serve() {
    start_nginx server "$@"
    export GPU_STAGES_REMOTE_CACHE=http://127.0.0.1:$NGINX_PORT/team
}

# machine CHECKOUT: builds it with a local cache of its own. $output has what all five steps said.
machine() {
    export GPU_STAGES_CACHE_DIR=$PWD/$1/cache
    succeeds bash -ec "cd $1"'
        gpu-ir-gen --arch 90 "-I$PWD/inc" -o k.0 "$PWD/src/k.c"
        gpu-ir-link --arch 90 -o k.1 k.0
        gpu-ptx-gen --arch 90 --stage optimize -o k.2 k.1
        gpu-ptx-gen --arch 90 --stage ptx -o k.3 k.2
        gpu-ptx-gen --arch 90 --stage cubin -o k.cubin k.3'
}

assert_one_warning() {
    assert_equal "$(grep -c 'warning: the remote cache' <<<"$output")" 1
    assert_output --partial "$1"
}

assert_requests() {
    stop_nginx
    assert_equal "$(grep -c "\"$1 " server/access.log)" "$2"
}

@test "another machine gets every step from the server, and keeps it" {
    serve
    machine a
    refute_output --partial 'remote cache'
    machine b
    assert_output --partial "$PWD/b/src/k.c:3:2: warning: from the first machine"
    assert_counts 0 5 0
    cmp {a,b}/k.cubin
    machine b
    assert_counts 5 0 0
    assert_requests GET 11
}

@test "what another machine parsed is found though this one knows the source with other headers" {
    serve
    write b/src/value.h '#define VALUE 2'
    machine b
    machine a
    rm b/src/value.h
    machine b
    assert_counts 0 5 5
}

@test "entries lie as bazel-remote wants them, and survive the fields that it adds" {
    serve
    machine a
    local entry
    for entry in server/store/team/*/*; do
        [[ $entry =~ /ac/[0-9a-f]{64}$ && $(head -c 1 "$entry") == '*' ]]
        { printf '\x20\x01\x4a\x03\x0a\x01w' && cat "$entry" && printf '\x4a\x00'; } >changed
        mv changed "$entry"
    done
    machine b
    assert_counts 0 5 0
}

@test "read-only mode uploads nothing" {
    serve
    GPU_STAGES_REMOTE_READ_ONLY=1 machine a
    assert_requests PUT 0
}

@test "HTTPS takes a token, which reaches no file and no message" {
    require_command openssl
    mkdir server
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -keyout server/key.pem -out server/cert.pem 2>/dev/null
    serve 'ssl_certificate cert.pem; ssl_certificate_key key.pem;
        if ($http_authorization != "Bearer open-sesame") { return 401; }' ssl
    export GPU_STAGES_REMOTE_CACHE=https://127.0.0.1:$NGINX_PORT GPU_STAGES_REMOTE_TOKEN=open-sesame
    fails gpu-cache check
    assert_output --partial certificate
    export GPU_STAGES_REMOTE_CA=$PWD/server/cert.pem
    GPU_STAGES_REMOTE_TOKEN=shut-sesame machine a
    assert_one_warning 'HTTP status 401; check GPU_STAGES_REMOTE_TOKEN'
    refute_output --partial sesame
    succeeds gpu-cache check
    assert_output --partial 'can be read and written'
    succeeds gpu-cache clear
    machine a
    machine b
    assert_counts 0 5 0
    run ! grep -r sesame a b
}

@test "a server that refuses uploads is still read, after one warning" {
    serve 'if ($request_method = PUT) { return 403; }'
    machine a
    assert_one_warning 'refuses uploads'
    assert_requests PUT 1
    assert_requests GET 5
}

@test "a dead server costs one warning, without the URL's password" {
    serve
    stop_nginx
    GPU_STAGES_REMOTE_CACHE=http://me:sesame@127.0.0.1:$NGINX_PORT machine a
    assert_one_warning "http://127.0.0.1:$NGINX_PORT fails"
    run ! grep -r sesame a
}

@test "a pause ends by itself" {
    serve
    kill -STOP "$NGINX_PID"
    GPU_STAGES_REMOTE_TIMEOUT_MS=100 machine a
    kill -CONT "$NGINX_PID"
    machine b
    rm a/cache/*/*.result
    # The record's second number is when the pause began.
    dd if=/dev/zero of="$(echo a/cache/*/*.outage)" bs=8 seek=1 count=1 conv=notrunc status=none
    machine a
    assert_counts 0 5 5
}

@test "a server that never answers is asked by one edge only" {
    serve
    kill -STOP "$NGINX_PID"
    GPU_STAGES_REMOTE_TIMEOUT_MS=200 machine a
    assert_one_warning 'Timeout was reached'
    kill -CONT "$NGINX_PID"
    succeeds gpu-cache check
    assert_requests GET 3
}

@test "a server that answers every edge slowly is given up" {
    serve 'limit_req zone=slow burst=100;'
    GPU_STAGES_REMOTE_TIMEOUT_MS=2500 machine a
    assert_one_warning 'it answers too slowly'
}

@test "a server that sends a trickle is given up" {
    serve 'limit_rate 20;'
    GPU_STAGES_REMOTE_TIMEOUT_MS=200 machine a
    assert_one_warning 'Timeout was reached'
}

@test "damaged, cut and swapped entries are built instead, and replaced, after one warning" {
    serve
    machine a
    local entries harm
    mapfile -t entries < <(ls -S server/store/team/ac/*)
    for harm in flip_bit 'truncate -s 100' "cp ${entries[0]}"; do
        for entry in "${entries[@]:1}"; do $harm "$entry"; done
        rm -rf b/cache
        machine b
        assert_one_warning 'has a damaged entry'
        cmp {a,b}/k.cubin
    done
    rm -rf b/cache
    machine b
    assert_counts 0 5 0
}

@test "libcurl is loaded only when a server is named" {
    LD_DEBUG=files machine a
    refute_output --partial libcurl
    serve
    LD_DEBUG=files machine b
    assert_output --partial libcurl
}

@test "a token in the URL's query reaches the server, and no message" {
    serve 'if ($arg_token != "open@sesame") { return 403; }'
    local base=$GPU_STAGES_REMOTE_CACHE
    GPU_STAGES_REMOTE_CACHE="$base?token=open@sesame" succeeds gpu-cache check
    assert_output --partial "can be read and written"
    refute_output --partial sesame
    export GPU_STAGES_REMOTE_CACHE="$base?token=shut-sesame"
    machine a
    assert_one_warning "$base fails, so it is left out (HTTP status 403"
    refute_output --partial sesame
}

@test "GPU_STAGES_REMOTE_CA leaves the system's certificate authorities unread" {
    require_command openssl
    require_command strace
    mkdir server
    for name in server/cert other; do
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=${name##*/}" \
            -addext subjectAltName=IP:127.0.0.1 -keyout $name.key -out $name.pem 2>/dev/null
    done
    serve 'ssl_certificate cert.pem; ssl_certificate_key cert.key;' ssl
    export GPU_STAGES_REMOTE_CACHE=https://127.0.0.1:$NGINX_PORT GPU_STAGES_REMOTE_CA=$PWD/other.pem
    fails strace -f -e trace=file -o files.log gpu-cache check
    assert_output --partial certificate
    grep -q other.pem files.log
    exits 1 grep /certs/ files.log
}
