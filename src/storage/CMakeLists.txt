lakelet_layer(storage USES base)
