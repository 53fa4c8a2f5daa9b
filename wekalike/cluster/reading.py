"""Workers reading their own parts of files or of a Dask DataFrame."""

import functools
import glob
import os
from typing import Any

from wekalike.cluster import checksums, remote
from wekalike.cluster.connection import Client
from wekalike.cluster.partitioned import PartitionedInstances
from wekalike.data.conversion.drafts import Draft, merge_headers, summarize_part
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.io.cutting import Part, plan_parts
from wekalike.io.formats import format_of
from wekalike.io.options import ReadOptions
from wekalike.io.partitions import Partition, files_in, partitions_of
from wekalike.io.parts import common_header, read_part
from wekalike.io.text.sources import located
from wekalike.runtime.errors import DataError

PARTITION_BYTES = 32_000_000


def read(
    source: Any,
    client: Client,
    *,
    target: Any = -1,
    like: Header | None = None,
    partition_bytes: int = PARTITION_BYTES,
    **options: Any,
) -> PartitionedInstances:
    """Read a file, a Parquet folder, a glob, a list of them, or a Dask DataFrame onto the workers.

    Files are joined in the order of their names, and every worker must see them at the same paths.
    ``target``, ``like`` and the ``options`` are as for `wekalike.read`.

    ``source`` names the data, and ``client`` comes from `connect`. ``partition_bytes`` is roughly how much
    of a file goes into each partition.
    """
    if hasattr(source, "to_delayed"):
        return _read_frame(source, client, target, like, options)
    files = _files(source, ReadOptions(**options).format)
    paths, partitions = zip(*files, strict=True)
    on_workers = functools.partial(remote.run, client)

    def plan(path: str, partition: Partition) -> list[Part]:
        return plan_parts(path, partition_bytes, partition, **options)

    with checksums.unchanged(paths):
        parts = [part for planned in on_workers(plan, paths, partitions) for part in planned]
        header = like or common_header(parts, target, map=on_workers)
        expected = on_workers(checksums.part_checksum, parts)

    def read_verified(part: Part, checksum: object) -> Instances:
        with checksums.verified(part, checksum):
            return read_part(part, header)

    return PartitionedInstances.making(client, header, read_verified, parts, expected)


def _read_frame(
    source: Any, client: Client, target: Any, like: Header | None, options: dict[str, Any]
) -> PartitionedInstances:
    from wekalike.data.conversion.frames import draft_frame

    frames = client.compute(list(source.to_delayed()))
    expected = remote.run(client, checksums.frame_checksum, frames)

    def draft(frame: Any) -> Draft[Instances]:
        roles = {key: options[key] for key in ("id", "ignore", "weights") if key in options}
        if like is not None:  # The training header gives the roles, and test data may lack the weights.
            roles = {"weights": roles["weights"]} if roles.get("weights") in frame.columns else {}
        return draft_frame(Instances, frame, None if target == -1 else target, **roles)

    header = like or merge_headers(remote.run(client, lambda frame: summarize_part(draft(frame)), frames))

    def read_frame(frame: Any, checksum: int) -> Instances:
        checksums.verify_frame(frame, checksum)
        return match(draft(frame).data, header)

    return PartitionedInstances.making(client, header, read_frame, frames, expected)


def _files(source: Any, format: str | None) -> list[tuple[str, Partition]]:
    """Return each file's absolute path, with the columns that it has from the names of its folders."""
    files: list[tuple[str, Partition]] = []
    for pattern in map(str, [source] if isinstance(source, str | os.PathLike) else source):
        if pattern == "-":
            raise DataError("workers cannot read standard input. Save the data to a file first.")
        if os.path.isdir(pattern):
            with located(pattern):
                found = files_in(pattern)
            partitions = partitions_of(found, pattern)
        elif os.path.exists(pattern):
            found, partitions = [pattern], [()]
        else:
            found = sorted(glob.glob(pattern))
            is_parquet = all(format_of(path, format) == "parquet" for path in found)
            partitions = partitions_of(found) if is_parquet else [()] * len(found)
        if not found:
            raise DataError("there is no such file, and none that matches it as a pattern", pattern)
        files += zip(map(os.path.abspath, found), partitions, strict=True)
    if not files:
        raise DataError("no files were given to read")
    return files
