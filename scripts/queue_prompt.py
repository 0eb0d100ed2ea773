"""Run a bundled workflow through ComfyUI's API, with another prompt, and fetch its panorama."""

import argparse
import json
import sys
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("prompt")
parser.add_argument("output", type=Path, help="a new .png file")
parser.add_argument("--server", default="http://127.0.0.1:8188")
args = parser.parse_args()
if args.output.exists():
    sys.exit(f"{args.output} already exists. Choose another name.")

graph = json.loads((Path(__file__).parents[1] / "workflows/api/text_to_360.json").read_bytes())
graph["3"]["inputs"] |= {"prompt": args.prompt, "fast": True}
try:
    job = json.load(urlopen(f"{args.server}/prompt", json.dumps({"prompt": graph}).encode()))
except HTTPError as refusal:
    sys.exit(refusal.read().decode())

while not (history := json.load(urlopen(f"{args.server}/history/{job['prompt_id']}"))):
    time.sleep(0.5)
(run,) = history.values()
event, details = run["status"]["messages"][-1]
if event != "execution_success":
    sys.exit(details.get("exception_message", event))

(saved,) = run["outputs"]["6"]["files"]
args.output.write_bytes(urlopen(f"{args.server}/view?{urlencode(saved)}").read())
print(args.output)
