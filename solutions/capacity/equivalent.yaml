"vgg_parameters: side //= 2 -> side /= 2": The side is always even when it is halved.
