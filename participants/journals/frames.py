"""Each presentation's frames, as a Parquet table."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from camstudy.core.errors import UserError
from camstudy.core.files import missing_file


class EncodedFrames(Mapping[str, Sequence[Any]]):
    """Columns that are stored again and again, such as a prepared clip's, and encoded only once."""

    def __init__(self, columns: Mapping[str, Sequence[Any]]) -> None:
        self.content, self._names = encode_frames(columns), list(columns)

    def __getitem__(self, name: str) -> Sequence[Any]:
        return list(pq.ParquetFile(pa.BufferReader(self.content)).read()[name].to_pylist())

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def encode_frames(columns: Mapping[str, Sequence[Any]]) -> bytes:
    """Encode columns as the bytes of a Parquet file, without loss of precision."""
    if isinstance(columns, EncodedFrames):
        return columns.content
    sink = pa.BufferOutputStream()
    pq.write_table(
        pa.table({name: _array(values) for name, values in columns.items()}),
        sink,
        compression="zstd",
        use_dictionary=False,
        write_statistics=False,
        write_page_checksum=True,
        store_schema=False,
    )
    return bytes(sink.getvalue().to_pybytes())


def _array(values: Sequence[Any]) -> Any:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        # A plug-in's column of mixed types is kept as text rather than costing the trial.
        return pa.array([None if value is None else str(value) for value in values])


def read_table(path: Path, columns: Sequence[str] | None = None) -> Any:
    """Read a frames file as an Arrow table, verifying its checksums.

    Requested columns that it lacks are skipped.
    """
    if not path.is_file():
        raise missing_file(path)
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read(None if columns is None else list(columns), use_threads=False)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise UserError(
            f"this frames file is damaged: {str(error).strip()}",
            place=str(path),
            remedy="Merge a backup into this data folder. The trial's answer is in the journal.",
        ) from None
