"""Reading a file in a process of its own, for a library that holds the interpreter's lock or may crash.

The child writes lines of JSON: shares of progress, then a refusal or the facts, which an Arrow stream follows.
"""

import json
import sys
from collections.abc import Callable
from typing import IO, Any

import pyarrow as pa

from treeviz.engine.errors import TreevizError
from treeviz.engine.processes import start_module
from treeviz.engine.watch import Watch

_BATCH_ROWS = 1 << 16


def damaged(error: BaseException) -> str:
    """Why a library gave up on a file, to follow "Cannot read it:"."""
    if isinstance(error, MemoryError):
        return "there is not enough memory."
    if "limit exceeded" in str(error):
        return "its values spread over too many cells. Clear any stray cells, or save the table as CSV."
    return f"it is damaged or cut short ({(str(error) or type(error).__name__).splitlines()[0][:120].rstrip('.')})."


def read_in_child(module: str, arguments: list[Any], watch: Watch) -> tuple[pa.Table, Any]:
    """What the reader that `module` gives to `serve` returns. Cancel ends the process."""
    with start_module(module, json.dumps(arguments)) as child:
        output = child.stdout
        assert output
        try:
            return watch.aside(lambda: _listen(output, watch))
        finally:
            child.kill()


def _listen(output: IO[bytes], watch: Watch) -> tuple[pa.Table, Any]:
    for line in output:
        match json.loads(line):
            case {"share": share}:
                watch.on_progress(share)
            case {"refusal": why}:
                raise TreevizError(why)
            case {"facts": facts, "rows": rows}:
                if (table := pa.ipc.open_stream(output).read_all()).num_rows == rows:
                    return table, facts
    raise TreevizError("it is damaged or cut short, or too large for the memory.")


def _say(**message: object) -> None:
    sys.stdout.buffer.write(f"{json.dumps(message)}\n".encode())
    sys.stdout.buffer.flush()


def serve(read: Callable[..., tuple[pa.Table, Any]]) -> None:
    """The child's whole life. `read` takes the arguments and a watch, and gives a table and some JSON values."""
    try:
        table, facts = read(*json.loads(sys.argv[1]), Watch(on_progress=lambda share: _say(share=share)))
    except BaseException as error:  # a library's panics are not Exceptions
        _say(refusal=str(error) if isinstance(error, TreevizError) else damaged(error))
        return
    _say(facts=facts, rows=table.num_rows)
    with pa.ipc.new_stream(sys.stdout.buffer, table.schema) as stream:
        stream.write_table(table, _BATCH_ROWS)
    sys.stdout.buffer.flush()
