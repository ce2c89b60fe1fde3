apiVersion: v3.1.0
kind: DataContract
id: shop.main.customers
version: '1.0.0'
status: draft
schema:
  - name: customers
    properties:
      - name: id
        logicalType: integer
        primaryKey: true
        required: true
      - name: region
        logicalType: string
        required: true
        logicalTypeOptions: {minLength: 1}
        quality:
          - {metric: invalidValues, arguments: {validValues: [east, north, south]}, mustBe: 0}
      - name: credit
        logicalType: integer
        required: true
        logicalTypeOptions: {minimum: -50000, maximum: 50000}
