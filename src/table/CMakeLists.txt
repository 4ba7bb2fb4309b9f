lakelet_layer(table USES base engine operations parquet render storage)
