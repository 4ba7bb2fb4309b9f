apiVersion: v3.1.0
kind: DataContract
id: orders
version: 1.0.0
status: active
schema:
  - name: orders
    properties:
      - {name: id, logicalType: integer, primaryKey: true}
      - {name: day, logicalType: date}
      - {name: region, logicalType: string, required: true}
      - {name: qty, logicalType: integer, logicalTypeOptions: {minimum: 1}}
