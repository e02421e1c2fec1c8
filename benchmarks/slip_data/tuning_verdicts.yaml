# Model-labelled verdicts on what each answer was told. benchmarks/slips.py gives the rules.
Autoencoder-1: {mistake rectified_code: true}
Autoencoder-3: {mistake no_sigmoid: slip 2}
adversarial_step-3: {mistake model_never_moves: true}
autoencoder_step-1: {mistake gradients_pile_up: true, condition a step follows an earlier one: true}
autoencoder_step-4: {mistake gradients_pile_up: false}
batchnorm_backward-2: {mistake dgamma_from_input: true}
bpn_backward-5: {mistake summed_over_examples: slip 1}
bpn_train-3: {mistake stopping_error_doubled: true, condition E falls below `tol` during training: true}
cause_posterior-2: {mistake other_prior_ignored: true}
cause_posterior-4: {mistake not_normalised: slip 2}
conv_forward-1: {condition the image is not square: true}
conv_forward-5: {mistake bias_left_out: slip 2}
cross_entropy_gradient-3: {mistake gradient_of_sum: true}
deep_region_count-1: {mistake not_rounded_down: true}
discriminator_loss-2: {condition the two batches differ in size: true}
discriminator_loss-3: {mistake fakes_labelled_real: true}
discriminator_loss-4: {mistake discriminator_sigmoid_twice: true}
discriminator_step-1: {mistake fakes_not_detached: true}
discriminator_step-3: {mistake discriminator_labels_swapped: true}
gaussian_nll-1: {mistake constant_once: true}
gaussian_nll-2: {mistake variance_multiplied: true}
gram_matrices-3: {mistake reshaped_for_transposed: true}
gram_matrices-4: {mistake not_averaged: slip 2}
growth_bound-1: {mistake last_term_missing: true}
growth_bound-3: {'condition `vc` is at least `n`, or when `n` or `vc` is 0, or when the sum is too large for a float to hold exactly': false}
input_gradient-1: {mistake softmax_twice: true}
l1_gradient-1: {condition a weight is exactly 0: true, mistake zero_is_positive: true}
l1_gradient-4: {condition a weight is exactly 0: true, mistake zero_is_positive: true}
l2_solution-4: {mistake trailing_h_dropped: slip 2}
map_weights-1: {mistake ratio_inverted: true}
map_weights-2: {mistake ratio_not_squared: true}
max_pool_backward-1: {condition the windows overlap: true, mistake wins_overwritten: true}
minimax_generator_loss-1: {mistake non_saturating_instead: true}
minimax_generator_loss-3: {condition a logit is far from 0: true, mistake minimax_overflows: true}
nearest_words-2: {mistake dot_product: true}
negative_elbo-2: {mistake cross_entropy_summed: true}
negative_elbo-4: {condition a logit is far from 0: true, mistake capped_cross_entropy: true}
numerical_gradient-1: {mistake multiplied_by_step: true}
perceptron_train-3: {mistake running_total: true}
perceptron_update_bound-1: {mistake radius_without_one: true}
perceptron_update_bound-3: {mistake largest_margin: true}
pseudo_labels-4: {mistake threshold_on_logits: slip 1}
relu_backward-2: {mistake gate_from_gradient: true}
relu_backward-3: {mistake gated_in_place: true}
relu_backward-4: {mistake open_at_zero: slip 2}
reparameterise-1: {mistake scaled_by_variance: true}
reparameterise-2: {mistake half_outside: true}
sawtooth-2: {mistake tent_never_falls: true}
shallow_in_columns-3: {mistake biases_along_the_examples: true}
sigmoid-1: {mistake mirrored: true}
size_and_field-1: {mistake jump_updated_first: true}
skipgram_pairs-1: {mistake short_on_the_right: true}
skipgram_pairs-2: {condition a word occurs more than once: true, mistake compares_words: true}
skipgram_pairs-4: {mistake positions_returned: slip 2}
soft_threshold-2: {mistake lower_bound_sign: true}
soft_threshold-3: {mistake negatives_drift: true}
softmax-2: {'condition all the logits are large, or when the rows are far apart': true, mistake not_shifted: true}
softmax_cross_entropy-4: {condition the logits within a row are far apart: true, mistake log_of_zero: true}
targeted_fgsm-1: {mistake away_from_target: true}
update_running-4: {mistake momentum_reversed: true}
weight_decay_step-1: {mistake rate_missing: true}
weight_decay_step-3: {mistake biases_frozen: true}
