lakelet_layer(chart USES base render)
