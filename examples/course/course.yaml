title: Four kinds of assignment
slip_cost: 40

assignments:
  backprop: {title: A network in numpy, exercises: [layers]}
  attention: {title: A small transformer, exercises: [transformer]}
  training: {title: Reading digits, exercises: [digits]}
  arrays: {title: Without loops, exercises: [vectorise]}
