"""The version of every dependency. `fetch_deps.py` installs them.

What the program itself fetches on first use is in src/jobs/host/lakelet_host/pins.py.
"""

# PyPI packages by group. `build` is always installed; the others on request.
PYPI: dict[str, list[str]] = {
    "build": ["cmake==4.5.2", "ninja==1.13.2", "py-rattler==0.30.0", "unearth==0.19.0"],
    "test": [
        "openpyxl==3.1.5",
        "pyarrow==27.0.0",
        "pytest==9.2.0",
        "pytest-xdist==3.9.0",
        "xlsxwriter==3.3.1",
    ],
    "python": ["nanobind==3.1.0"],
    "bundle": ["patchelf==0.19.3.0; sys_platform == 'linux'"],
    "frames": ["duckdb==2.0.0", "pandas==3.1.1", "polars==2.2.0"],
    "server": [
        "databricks-sdk==0.180.0",
        "databricks-sql-connector==4.11.0",
        "deltalake==1.7.0",
    ],
    "docs": ["markdown-it-py==4.3.0"],
    "browser": ["playwright==1.66.1"],
    "spark": ["deltalake==1.7.0", "pyspark==4.2.0"],
    "lint": ["ruff==0.17.8", "mypy==2.5.0"],
    "bench": [
        "chdb==4.6.0",
        "duckdb==2.0.0",
        "fastexcel==0.21.0",
        "polars==2.2.0",
        "pyarrow==27.0.0",
        "tpchgen-cli==4.0.0",
        "xlsxwriter==3.3.1",
    ],
}

# A peer for the group `bench`, in a folder of its own because it needs an older DuckDB.
MINILAKE = ["minilake==1.9.0", "duckdb==1.5.6"]

# conda-forge programs by group.
PROGRAMS: dict[str, list[str]] = {
    "build": ["ccache=4.14"],
    "download": ["libcurl=8.19.0"],
    "deno": ["deno=2.8.0"],
    # clang-22 holds the built-in headers that clang-tidy needs.
    "lint": ["clang-22=22.1.0", "clang-tools=22.1.0"],
}

# npm packages by group.
NPM: dict[str, list[str]] = {
    "node": [
        "@types/node@20.19.0",
        "node-addon-api@8.9.2",
        "node-api-headers@1.9.0",
        "typescript@6.0.3",
    ],
    "node-lint": [
        "@eslint/js@10.0.1",
        "eslint@10.17.0",
        "prettier@3.10.2",
        "typescript-eslint@8.79.0",
    ],
    "node-bench": ["@duckdb/node-api@2.0.0-r.1"],
}

# Delta Lake for Spark, from Maven, for the group `spark`.
SPARK_JARS = ["io.delta:delta-spark_4.2_2.13:4.4.1", "io.delta:delta-storage:4.4.1"]

# Installed only where the machine has no Maven, and so perhaps no Java, of its own.
JAVA = ["maven=3.9", "openjdk=17"]

# Installed only where the machine has no npm of its own.
NODE = "nodejs=26.10.0"

# conda-forge libraries. Each must run on GCC 12's libstdc++ (GLIBCXX_3.4.30, CXXABI_1.3.13):
# check a new one with `objdump -T`.
LIBRARIES: list[str] = [
    "cli11=2.7.2",
    "cpp-httplib=0.43.2",
    "croaring=4.7.0",
    "fast_float=8.1.0",
    "fmt=12.2.0",
    "gmock=1.16.0",
    "gtest=1.16.0",
    "isa-l=2.32.1",
    "libedit=3.1.20260512",
    "libhwy=1.4.0",
    "libsqlite=3.54.1",
    "libutf8proc=2.11.3",
    "lz4-c=1.10.0",
    "mbedtls=3.6.3.1",
    "miniz=3.1.1",
    "nlohmann_json=3.12.0",
    "pcre2=10.47",
    "pugixml=1.15",
    "simdjson=4.6.11",
    "simdutf=8.2.0",
    "snappy=1.2.2",
    "xxhash=0.8.3",
    "yaml-cpp=0.8.0",
    "zstd=1.5.7",
]

# nanoarrow's C library, and the flatcc that it needs, come in its source archive on PyPI.
NANOARROW_VERSION = "0.9.0"
NANOARROW_SHA256 = "1ce15bbed8532839347faa78824c5dbd3769bff60661003e34c6fba5dd881bd3"

# DuckDB's makers publish its headers in the PyPI source archive, and the matching shared library,
# with its C++ symbols, in an npm package for each platform.
DUCKDB_VERSION = "2.0.0"
DUCKDB_SOURCE_SHA256 = "09de511ef0dc76a5213e8d3d87a8b89bb4d3e8a6fe73a9f60dc001269946b44f"
DUCKDB_LIBRARY_VERSION = "2.0.0-r.1"
DUCKDB_LIBRARY_SHA256: dict[str, str] = {
    "darwin-arm64": "8a9423d21189b73bdff0436eebbf42aeaa2ae6b13fc97c0d9ca293e27ba06877",
    "darwin-x64": "ecbc922062aaea4150916e35d242553aa5dcfe22f9009867b27b9c7303bdabec",
    "linux-arm64": "7beb1a3497a24a5ae4de0fbd530d369ef32c557e64fef2ccf332ae4e1308a2d5",
    "linux-x64": "2f9b6e86ad150db10be37ba9488840ef80d13e5bc19cc9c38a67f0969ef3e556",
}
