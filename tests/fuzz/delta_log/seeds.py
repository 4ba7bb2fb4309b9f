"""Small logs, with each action, feature and kind of checkpoint."""

import json

SHORT_RUNS = 3000

FEATURES = ["deletionVectors", "columnMapping", "typeWidening", "timestampNtz", "v2Checkpoint"]
WRITER_FEATURES = ["rowTracking", "domainMetadata", "clustering", "changeDataFeed"]
WRITER_FEATURES += ["inCommitTimestamp", "identityColumns", "checkpointProtection"]
VECTOR = {"storageType": "i", "sizeInBytes": 34, "cardinality": 1}
VECTOR["pathOrInlineDv"] = "^Bg9^0rr910000000000iXQKl0rr91000005c8Xg00000"
BOUNDS = {
    "long": 7,
    "string": "é",
    "double": 1.5,
    "float": "NaN",
    "decimal(38,2)": 12.25,
    "date": "2024-02-29",
    "timestamp": "2024-02-29T10:00:00.123+01:00",
    "timestamp_ntz": "1900-01-01 00:00:00",
    "boolean": "true",
}


def text(value):
    return json.dumps(value, separators=(",", ":"))


def field(name, kind, metadata=None):
    return {"name": name, "type": kind, "nullable": True, "metadata": metadata or {}}


def struct(*fields):
    return {"type": "struct", "fields": fields}


def table(*fields, partitions=(), features=(), **properties):
    protocol = {"minReaderVersion": 1, "minWriterVersion": 4}
    if features:
        protocol = {"minReaderVersion": 3, "minWriterVersion": 7, "writerFeatures": features}
        protocol["readerFeatures"] = [name for name in features if name in FEATURES]
    metadata = {
        "id": "x",
        "format": {"provider": "parquet", "options": {}},
        "schemaString": text(struct(*fields)),
        "partitionColumns": partitions,
        "configuration": {f"delta.{k.replace('_', '.')}": v for k, v in properties.items()},
    }
    return [{"protocol": protocol}, {"metaData": metadata}]


def add(path, bounds=None, size=4, **more):
    stats = {"numRecords": 2}
    if bounds:
        stats |= {"minValues": bounds, "maxValues": bounds, "nullCount": {"c": 0}}
    return {"add": {"path": path, "size": size, "modificationTime": 1, "stats": text(stats)} | more}


def remove(path, **more):
    return {"remove": {"path": path, "deletionTimestamp": 5, "dataChange": True} | more}


def log(*files):
    return "".join(f"\f{name}\n" + "\n".join(map(text, lines)) for name, lines in files).encode()


def commits(*versions):
    return log(*[(f"{number}.json", actions) for number, actions in enumerate(versions)])


def of_each_type():
    for kind, bound in BOUNDS.items():
        start = table(field("p", kind), field("c", kind), partitions=["p"], features=FEATURES)
        file = add("p=1/c.parquet", {"c": bound}, size=5, partitionValues={"p": str(bound)})
        yield log(("3.checkpoint.parquet", [*start, file]))


def with_features():
    column = field("c", "long")
    both = [add("a.parquet", {"c": 1}), add("b.parquet", {"c": 2})]
    mapped = {"delta.columnMapping.id": 1, "delta.columnMapping.physicalName": "x"}
    widened = {"delta.typeChanges": [{"fromType": "float", "toType": "double"}]}
    array = {"type": "array", "elementType": {"type": "udt", "sqlType": "byte"}}
    nested = struct(field("m", {"type": "map", "keyType": "short", "valueType": array}), column)
    yield commits([*table(column), *both], [remove("a.parquet"), remove("../u/a.parquet")])
    yield commits(
        [*table(column, checkpointInterval="1", targetFileSize="1mb"), add("file:/u/a%2Eparquet")],
        [{"txn": {"appId": "a", "version": 1, "lastUpdated": 2}}, remove("/u/a.parquet")],
    )
    yield commits(
        [
            *table(field("s", nested), dataSkippingStatsColumns="s.c,`s`"),
            add("a.parquet", {"s": {"c": 1}}),
        ]
    )
    yield commits(
        table(
            field("c", "double", mapped | widened),
            features=FEATURES,
            columnMapping_mode="name",
            columnMapping_maxColumnId="1",
        ),
        [add("a.parquet", {"x": 0.5})],
    )
    yield commits(
        [*table(column, features=FEATURES + WRITER_FEATURES, enableChangeDataFeed="true"), *both],
        [remove("a.parquet"), add("a.parquet", deletionVector=VECTOR)],
        [{"cdc": {"path": "_change_data/d.parquet", "size": 4}}, remove("b.parquet")],
    )
    domains = {"delta.rowTracking": {"rowIdHighWaterMark": 3}}
    domains["delta.clustering"] = {"clusteringColumns": [["c"]]}
    yield commits(
        [
            *table(column, features=WRITER_FEATURES, enableRowTracking="true"),
            *[
                {"domainMetadata": {"domain": k, "configuration": text(v)}}
                for k, v in domains.items()
            ],
            add("a.parquet", baseRowId=0, defaultRowCommitVersion=0, tags={"ZCUBE_ID": "z"}),
            add("b.parquet", clusteringProvider="liquid"),
        ]
    )
    stamp = {"commitInfo": {"inCommitTimestamp": 500, "timestamp": 1, "operation": "VACUUM START"}}
    timed = table(
        column,
        features=WRITER_FEATURES,
        enableInCommitTimestamps="true",
        inCommitTimestampEnablementVersion="1",
        logRetentionDuration="interval 1 hour",
        deletedFileRetentionDuration="2 days",
    )
    yield commits([*timed, stamp], [stamp, *both])


def with_checkpoints():
    start = table(field("c", "long"), features=["v2Checkpoint"])
    yield log(
        (f"1.checkpoint.{'0' * 36}.json", [*start, {"sidecar": {"path": "s.parquet"}}]),
        ("_sidecars/s.parquet", [add("a.parquet"), remove("b.parquet")]),
        ("2.json", [add("b.parquet")]),
    )
    yield log(
        ("0.json", start),
        ("1.json", [add("a.parquet")]),
        (f"1.checkpoint.{1:010}.{2:010}.parquet", start),
        (f"1.checkpoint.{2:010}.{2:010}.parquet", [add("a.parquet")]),
        (f"2.{3:020}.compacted.json", [remove("a.parquet")]),
        ("4.json", [add("b.parquet")]),
    )


def seeds():
    return [*of_each_type(), *with_features(), *with_checkpoints()]
