lakelet_layer(engine USES base catalog csv delta parquet render storage PRIVATE deps::duckdb)
target_precompile_headers(lakelet_engine PRIVATE internal/duckdb.h)
