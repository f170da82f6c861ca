"""The AsyncAPI document of the topics and the feed, made from the record and message types.

`python -m backcourt_offline.asyncapi > docs/reference/asyncapi.yaml` writes it, and needs PyYAML.
"""

import ast
import inspect
import sys
from importlib.metadata import version
from itertools import pairwise
from typing import Any, get_args

import msgspec
from msgspec import Struct

from backcourt_models.messages import Amendment, Frame, Message, Snapshot
from backcourt_models.records import Frames, Record
from backcourt_stream.kafka.sessions import INPUT_HEADER
from backcourt_stream.kafka.topics import DEFAULT_SETTINGS, VERSION_HEADER, Topics
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.envelope import RUN_HEADER, SENT_HEADER
from backcourt_stream.runtime.receipt import INGEST_PATH, SYNC, MatchReceipt, Receipt

Json = dict[str, Any]

RECORDS = [wire.JsonFrames if kind is Frames else kind for kind in get_args(Record)]
MESSAGES = [*get_args(Message), Snapshot]
RECEIPTS = {"receipt": Receipt, "match_receipt": MatchReceipt}
MODULES = [inspect.getmodule(kind) for kind in (*RECORDS, *MESSAGES, Receipt)]
SCHEMAS = "#/components/schemas/{name}"
BYTES = "application/octet-stream"

_FRAMES = (
    "One or more instants in the order of time. Each has one [x, y] in metres, or null for not "
    "seen, for each of the [team, player] `tracks`. Every ball's team is `ball`."
)
_ABOUT = (
    "Records of a match go in, and what the analyzer finds comes out. Times are whole "
    "milliseconds on the positions' clock, and lengths are metres. Ignore fields and message "
    "types that you do not know. `backcourt` in a topic's name is the default of --topic-prefix."
)


def document() -> Json:
    """Describe it all from Backcourt's side: it receives records, and sends messages."""
    topics = Topics((), DEFAULT_SETTINGS)
    records, sent = (
        [*map(_tag, RECORDS), "binary_frames"],
        [_tag(kind) for kind in MESSAGES if kind not in get_args(Amendment)],
    )
    stored = [f"stored_{_tag(kind)}" for kind in get_args(Message) if kind is not Frame]
    token = _text("For clients that cannot send the Authorization header.")
    sender = {
        "match": _text("Makes each receipt a `match_receipt`, which tells of this match."),
        "token": token,
    }
    client = {
        "match": _text("Only this match, which need not have begun."),
        "after": _text(
            "The last `position` received, to get what was missed instead of snapshots. Give it "
            "empty on the first connection, so that messages carry their `position`."
        ),
        "token": token,
    }
    channels = {
        "ingest": _channel(
            "server",
            INGEST_PATH,
            "Of `serve` only. It needs the write token, and speaks only when asked.",
            [*records, SYNC, *RECEIPTS],
        )
        | _query(sender),
        "feed": _channel(
            "server",
            "/feed",
            "A snapshot replaces all of its match, a message replaces the one with its id and a "
            "lower revision, and a retraction removes one. With the broadcast token, a tactic's "
            "`name` is its public name.",
            sent,
        )
        | _query(client),
        "input": _channel("kafka", topics.input, "Keyed by match.", records),
        "output": _channel(
            "kafka", topics.output, "Keyed by match. At least once, with the club's names.", stored
        ),
        "pictures": _channel("kafka", topics.frames, "Kept briefly.", ["stored_frame"]),
        "deadLetters": _channel(
            "kafka", topics.dead_letters, "Records that were skipped.", ["dead_letter"]
        ),
        "moves": _channel("kafka", topics.moves, "The archive that `train` reads.", ["internal"]),
        "takes": _channel("kafka", topics.takes, "What operators put on air.", ["internal"]),
        "models": _channel("kafka", topics.models, "Models, for the workers.", ["internal"]),
        "checkpoints": _channel("kafka", topics.checkpoints, "The workers' state.", ["internal"]),
    }
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "Backcourt", "version": version("backcourt"), "description": _ABOUT},
        "defaultContentType": "application/json",
        "servers": {
            "server": {
                "host": "127.0.0.1:8765",
                "protocol": "ws",
                "description": "`backcourt serve` or `backcourt feed`.",
                "security": [{"type": "http", "scheme": "bearer", "description": "If it has any."}],
            },
            "kafka": {"host": "127.0.0.1:9092", "protocol": "kafka"},
        },
        "channels": channels,
        "operations": {
            "takeRecords": _operation("receive", "ingest", records),
            "answerSync": _operation("receive", "ingest", [SYNC])
            | {"reply": _on("ingest", [*RECEIPTS])},
            "sendFeed": _operation("send", "feed", sent),
            "consumeRecords": _operation("receive", "input", records),
            "storeMessages": _operation("send", "output", stored),
            "storePictures": _operation("send", "pictures", ["stored_frame"]),
            "storeDeadLetters": _operation("send", "deadLetters", ["dead_letter"]),
        },
        "components": {"messages": _messages(), "schemas": _schemas()},
    }


def _messages() -> Json:
    messages = {
        name: {"payload": {"$ref": SCHEMAS.format(name=_name(kind.__name__))}}
        for name, kind in ({_tag(each): each for each in (*RECORDS, *MESSAGES)} | RECEIPTS).items()
    }
    in_kafka = {
        "headers": {"$ref": SCHEMAS.format(name="OutputHeaders")},
        "bindings": {"kafka": {"key": _text("The match's id.")}},
    }
    dead = {"reason": _text("Why it was skipped."), "source": _text("Its PARTITION:OFFSET.")}
    return {
        **messages,
        **{f"stored_{_tag(kind)}": messages[_tag(kind)] | in_kafka for kind in get_args(Message)},
        SYNC: {"contentType": "text/plain", "payload": {"type": "string", "const": SYNC}},
        "binary_frames": _opaque("`frames` in the binary form of docs/reference/records.md."),
        "dead_letter": _opaque("The record as it came.")
        | {"headers": {"type": "object", "properties": dead, "required": list(dead)}},
        "internal": _opaque("Backcourt's own, and not for other programs."),
    }


def _schemas() -> Json:
    """msgspec's schemas in draft 7, which AsyncAPI uses, with the fields' docstrings."""
    sent = [*MESSAGES, *RECEIPTS.values()]
    _, found = msgspec.json.schema_components([*RECORDS, *sent], ref_template=SCHEMAS)
    classes = {name: kind for module in MODULES for name, kind in vars(module).items()}
    for name, schema in found.items():
        schema["title"] = _name(name)
        for field, meaning in _meanings(classes[name]).items():
            schema["properties"][field]["description"] = meaning
    for kind in RECORDS:
        found[kind.__name__]["properties"]["v"] = {"const": wire.VERSION}
    for kind in sent:  # defaults are always written out
        found[kind.__name__]["required"] = list(found[kind.__name__]["properties"])
    for kind in MESSAGES:
        found[kind.__name__]["properties"]["position"] = _text("Only on a feed given `after`.")
    found[wire.JsonFrames.__name__]["description"] = _FRAMES
    headers = {
        VERSION_HEADER[0]: {"type": "string", "const": VERSION_HEADER[1].decode()},
        RUN_HEADER: _text("Differs for each session of a match, whose messages have the same ids."),
        SENT_HEADER: _text("The Kafka timestamp of the record that decided the message."),
        INPUT_HEADER: _text("On a `match_state`: the offsets of its session's input, as JSON."),
    }
    required = [VERSION_HEADER[0], RUN_HEADER]
    found["OutputHeaders"] = {"type": "object", "properties": headers, "required": required}
    return {_name(name): _draft7(found[name]) for name in sorted(found, key=_name)}


def _meanings(kind: type[Struct]) -> dict[str, str]:
    """The docstring under each field, by the field's name in JSON."""
    (definition,) = ast.parse(inspect.getsource(kind)).body
    assert isinstance(definition, ast.ClassDef)
    names = {field.name: field.encode_name for field in msgspec.structs.fields(kind)}
    meanings = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(ast.Name(field)), ast.Expr(ast.Constant(str(text))):
                meanings[names[field]] = inspect.cleandoc(text)
    return meanings


def _draft7(schema: Any) -> Any:
    if isinstance(schema, list | tuple):
        return [_draft7(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {key: _draft7(value) for key, value in schema.items() if key != "discriminator"}
    if "prefixItems" in schema:
        schema["items"] = schema.pop("prefixItems")
    if "$ref" in schema:
        schema["$ref"] = SCHEMAS.format(name=_name(schema["$ref"].rpartition("/")[2]))
    return schema


def _channel(server: str, address: str, meaning: str, messages: list[str]) -> Json:
    return {
        "address": address,
        "description": meaning,
        "servers": [{"$ref": f"#/servers/{server}"}],
        "messages": {name: {"$ref": f"#/components/messages/{name}"} for name in messages},
    }


def _query(parameters: Json) -> Json:
    return {"bindings": {"ws": {"query": {"type": "object", "properties": parameters}}}}


def _operation(action: str, channel: str, messages: list[str]) -> Json:
    return {"action": action, **_on(channel, messages)}


def _on(channel: str, messages: list[str]) -> Json:
    path = f"#/channels/{channel}"
    return {
        "channel": {"$ref": path},
        "messages": [{"$ref": f"{path}/messages/{name}"} for name in messages],
    }


def _opaque(meaning: str) -> Json:
    return {"contentType": BYTES, "payload": _text(meaning) | {"format": "binary"}}


def _text(meaning: str) -> Json:
    return {"type": "string", "description": meaning}


def _tag(kind: type[Struct]) -> str:
    return str(kind.__struct_config__.tag)


def _name(class_name: str) -> str:
    return class_name.removeprefix("Json")


def as_yaml() -> bytes:
    """Return the text of docs/reference/asyncapi.yaml."""
    heading = b"# Generated: python -m backcourt_offline.asyncapi > docs/reference/asyncapi.yaml\n"
    return heading + msgspec.yaml.encode(document())


if __name__ == "__main__":
    sys.stdout.buffer.write(as_yaml())
