lakelet_layer(operations USES base contract engine parquet render storage)
