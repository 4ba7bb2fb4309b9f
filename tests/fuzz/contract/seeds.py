"""A short contract for each kind of rule, on the columns of the target's schema."""

HEAD = "apiVersion: v3.1.0\nkind: DataContract\nschema:\n- properties:\n  - "

PROPERTIES = [
    "{name: t, physicalType: VARCHAR(8), logicalTypeOptions: {pattern: a, minLength: 1}}",
    "{name: t, quality: [{metric: invalidValues, arguments: {validValues: [a]}, mustBe: 0}]}",
    "{name: i, primaryKey: true, logicalTypeOptions: {minimum: -1, exclusiveMinimum: true}}",
    "{name: f, logicalType: number, logicalTypeOptions: {maximum: 1e39, format: f32}}",
    "{name: n, physicalType: 'decimal(38, 30)', logicalTypeOptions: {multipleOf: 0.25e1}}",
    "{name: d, logicalType: date, logicalTypeOptions: {format: yyyy-MM-dd, minimum: 2024-02-29}}",
    "{name: w, physicalType: time(3), logicalTypeOptions: {maximum: '2024-01-01T10:00:00.5+02'}}",
    "{name: l, physicalType: 'list<item: text>', items: &a {required: true}, tags: [*a]}",
    "{name: m, physicalType: 'map<string, struct<a: int[], b timestamp[us, tz=UTC]>>'}",
    "{name: s, properties: [{name: t, unique: true}], logicalTypeOptions: {required: [t]}}",
    "name: i\n    quality:\n    - {rule: nullValues, unit: percent, mustBeBetween: [0, 1]}",
    "name: i\n  quality: [{metric: duplicateValues, arguments: {properties: [i, t]}}]",
]


def seeds():
    return [(HEAD + each).encode() for each in PROPERTIES]
