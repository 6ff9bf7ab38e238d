#!/bin/sh
# exchange.sh BUILD HERE: runs model.xml against can-utils, on a vcan device of its own, and prints what each has heard.
vtb=$1/bin/vtb
cp "$2/model.xml" .
await() { until eval "$1"; do kill -0 "$run" || exit 1; sleep 0.1; done; }
awaitBeacon() { candump -n 2 vcan0,1FF:7FF >/dev/null; }

echo "absent: $("$vtb" run model.xml 2>&1)"
ip link add dev vcan0 mtu 72 type vcan
echo "down: $("$vtb" run model.xml 2>&1)"
ip link set vcan0 up

"$vtb" run model.xml --journal journal --summary live.json --out rows.csv &
run=$!
awaitBeacon
for frame in 123#DEADBEEF 1ABCDEF0# 321#R2 456##1000102030405060708090A0B 00000042##0AA 20000204#0020000000008807 7FE#01; do
    cansend vcan0 $frame
done
awaitBeacon
ip link set vcan0 down
ip link set vcan0 up
awaitBeacon

candump -L 'vcan0,0:0,#FFFFFFFF' >dump &
dump=$!
await 'grep -q 1FF# dump'
cansend vcan0 7FE#02
await 'grep -q 103#R dump'
kill -TERM $run
wait $run
run=$dump
await 'grep -q 7FF# dump'
kill $dump

# From version 6.1 on, Linux adds 4 to the flags of an FD frame.
framesOf() { cut -d' ' -f3 "$1" | grep -v "$2" | sed 's/##5/##1/; s/^\(2000....\)#.*/\1/' | tr '\n' ' '; }
echo "the model heard: $(framesOf heard.log '^00000102')."
echo "candump heard: $(framesOf dump '^1FF\|^7FE')."
echo "last row: $(tail -n 1 rows.csv | cut -d, -f2-)"
ip link delete vcan0
"$vtb" run model.xml --replay journal --summary replay.json
[ "$(grep hash live.json)" = "$(grep hash replay.json)" ] && echo "the replay has the same hash"
