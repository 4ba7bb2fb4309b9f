lakelet_layer(engine USES base csv parquet render storage PRIVATE deps::duckdb)
target_precompile_headers(lakelet_engine PRIVATE internal/duckdb.h)
