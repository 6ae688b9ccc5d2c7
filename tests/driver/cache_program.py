"""A program for GOCACHEPROG: cache_program.py FOLDER [FAULT]. A fault makes it answer badly."""

import base64
import hashlib
import json
import sys
import time
from pathlib import Path

store, fault = Path(sys.argv[1]), "".join(sys.argv[2:])
store.mkdir(exist_ok=True)


def say(**answer):
    print(json.dumps(answer), flush=True)


say(ID=0, KnownCommands=["get", "put", "close"])
for line in sys.stdin:
    request = json.loads(line)
    number = request["ID"]
    if request["Command"] == "close" and fault == "lingers":
        say(ID=number)
        time.sleep(3600)
    if request["Command"] == "close" or (fault == "dies" and number > 3):
        break
    path = store / base64.b64decode(request["ActionID"]).hex()
    assert len(path.name) == 64
    if request["Command"] == "put":
        body = base64.b64decode(json.loads(sys.stdin.readline()))
        assert (len(body), hashlib.sha256(body).digest()) == (request["BodySize"], base64.b64decode(request["OutputID"]))
        if not fault:
            path.write_bytes(body)
    if fault == "babbles":
        print("not JSON", flush=True)
    elif fault == "refuses":
        say(ID=number, Err="access denied")
    elif fault == "confuses":
        say(ID=number, DiskPath=str(min(other for other in store.iterdir() if other != path)))
    elif fault == "loses":
        say(ID=number, DiskPath=f"{path}.gone")
    else:
        say(ID=number, Miss=not path.exists(), DiskPath=str(path))
