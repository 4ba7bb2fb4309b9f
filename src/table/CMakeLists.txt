lakelet_layer(table USES base engine render)
