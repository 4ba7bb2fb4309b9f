lakelet_layer(engine USES base catalog csv delta parquet render spark storage PRIVATE deps::duckdb)
# Named through the include path, so that ccache serves one checkout from the build of another.
target_precompile_headers(lakelet_engine PRIVATE <engine/internal/duckdb.h>)
