#!/usr/bin/env bash
# Source it for a scratch folder and a real server on loopback, both gone when the script exits.
# PLAYVANE names the built program.

: "${PLAYVANE:?must name the built program}"
scratch=$(mktemp -d)
server_pid=
clean_up() {
  if [[ -n $server_pid ]]; then
    kill "$server_pid" || true
    wait "$server_pid" || true
  fi
  rm -rf "$scratch"
}
trap clean_up EXIT

# Starts the server with the games in these files, and sets server_url.
start_server() {
  : >"$scratch/server.log"
  "$PLAYVANE" serve --db "$scratch/town.db" --grpc 127.0.0.1:0 --http 127.0.0.1:0 \
    --no-background-fits 2>>"$scratch/server.log" &
  server_pid=$!
  until [[ $(<"$scratch/server.log") =~ \ grpc=([^ ]+)\ http=([^ ]+)\  ]]; do
    kill -0 "$server_pid" || { cat "$scratch/server.log" >&2 && return 1; }
    sleep 0.05
  done
  server_grpc=${BASH_REMATCH[1]}
  # shellcheck disable=SC2034
  server_url=http://${BASH_REMATCH[2]}
  local file
  for file in "$@"; do
    "$PLAYVANE" game put "$file" --server "$server_grpc" >/dev/null
  done
}

# Fails unless this player of the town has a confirmed shift from talking to reading.
expect_shift() {
  local shifts
  shifts=$("$PLAYVANE" shifts --server "$server_grpc" --game town --player "$1" \
    --outcome confirmed --from talk --to read --csv | tail -n +2)
  [[ -n $shifts ]] || { echo "$1 has no confirmed shift from talk to read" >&2 && return 1; }
  echo "$1 has a confirmed shift from talk to read."
}
