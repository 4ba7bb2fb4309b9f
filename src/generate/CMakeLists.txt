lakelet_layer(generate USES base render)
