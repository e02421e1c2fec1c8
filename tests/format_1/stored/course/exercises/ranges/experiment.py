print(unit_range(np.array([10.0, 15.0, 30.0])))
