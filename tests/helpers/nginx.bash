# A cache server on loopback, for tests and benchmarks. It keeps everything in one folder.

# start_nginx FOLDER [DIRECTIVES [LISTEN_OPTION]]: sets NGINX_PORT, and NGINX_PID for stop_nginx.
start_nginx() {
    local folder attempt
    mkdir -p "$1/store" && folder=$(realpath "$1")
    for ((attempt = 0; attempt < 20; attempt++)); do
        NGINX_PORT=$((20000 + SRANDOM % 10000))
        write_nginx_configuration "${2-}" "${3-}" >"$folder/nginx.conf"
        PATH=$PATH:/usr/sbin nginx -p "$folder" -c nginx.conf -e error.log </dev/null &>"$folder/output" 3>&- &
        NGINX_PID=$!
        # It writes this file once it listens.
        while [[ ! -s $folder/nginx.pid ]] && kill -0 "$NGINX_PID" 2>/dev/null; do sleep 0.02; done
        [[ ! -s $folder/nginx.pid ]] || return 0
    done
    cat "$folder/output" >&2
    return 1
}

write_nginx_configuration() {
    local kind
    echo 'daemon off; master_process off; pid nginx.pid; events {}'
    echo 'http { access_log access.log;'
    for kind in client_body proxy fastcgi uwsgi scgi; do echo "${kind}_temp_path $kind;"; done
    echo "limit_req_zone \$server_port zone=slow:1m rate=1r/s;"
    echo "server { listen 127.0.0.1:$NGINX_PORT $2; root store; client_max_body_size 0;"
    echo "dav_methods PUT; create_full_put_path on; $1 } }"
}

stop_nginx() {
    [[ -n ${NGINX_PID-} ]] || return 0
    kill -CONT "$NGINX_PID" && kill "$NGINX_PID"
    wait "$NGINX_PID" || true
    NGINX_PID=
}
