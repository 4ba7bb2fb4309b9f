find_package(fmt REQUIRED)
lakelet_layer(base PUBLIC fmt::fmt Threads::Threads)
