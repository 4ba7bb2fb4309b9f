lakelet_layer(operations USES base contract delta engine parquet render storage)
