"""Making damaged copies of model files."""

import zlib


def rewritten(source, path, change=str, change_arrays=bytes):
    """Copy a model file with its JSON text or its arrays' bytes changed, and a checksum that fits."""
    first, line, arrays = source.read_bytes()[:-4].split(b"\n", 2)
    content = b"\n".join([first, change(line.decode()).encode(), change_arrays(arrays)])
    path.write_bytes(content + zlib.crc32(content).to_bytes(4, "little"))
    return path
