adversarial_training_margin:
  answer: 0.6
  tolerance: 0.001
  wrong:
    0.9: That moves every input the same way. The attacker picks each input's direction separately.
    0.8: That moves only the input with the largest weight. All of them may move at once.
    0.4: That is how far the score falls. The question asks where it ends up.
    1.4: That is the highest score within reach. The attacker wants the lowest.
  otherwise: Work out how much harm each input can do by itself, given its weight.
adversarial_training_no_detach:
  answer: c
  wrong:
    a: "`backward()` moves no weight. Whose parameters does the optimiser that steps here hold?"
    b: Detaching changes no value, and the path from the loss to the discriminator's weights does not pass through the generator.
    d: A gradient does land on the generator. Follow what happens to it before the generator's optimiser steps.
adversarial_training_guarantee:
  answer: a
  wrong:
    b: FGSM is one of the attacks within this budget. Can the strongest of them do less harm?
    c: FGSM is the worst case only where the loss is linear in the input, and a network's is not.
