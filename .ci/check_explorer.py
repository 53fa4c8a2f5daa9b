"""Checks that an installed Explorer starts, and serves its page with its style sheet."""

import re
import subprocess
import sys
import urllib.request

line = [sys.executable, "-m", "wekalike", "explore", "-no-browser"]
with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
    try:
        link = re.search(r"http://\S+", server.stdout.readline())[0]
        page = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link, timeout=60).read()
    finally:
        server.terminate()
assert b"Start with some data" in page and b".data-columns" in page
print("The Explorer serves its page.")
