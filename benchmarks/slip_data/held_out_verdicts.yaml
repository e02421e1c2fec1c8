# Model-labelled verdicts on what each answer was told. benchmarks/slips.py gives the rules.
autoencoder_step-2: {mistake never_moves: true}
batchnorm_backward-6: {condition an entry of `gamma` is 0: true}
batchnorm_forward-1: {mistake notes_form: true}
bpn_backward-1: {mistake corrections_returned: true}
bpn_forward-2: {mistake output_biases_left_out: true}
bpn_train-1: {mistake one_epoch_too_few: true}
cause_posterior-1: {condition `b` is 0: true, mistake zero_taken_for_none: true}
conv_backward-1: {condition `padding` is 0: true, mistake empty_without_padding: true}
conv_backward-2: {mistake overlaps_overwritten: true}
deep_backward-1: {mistake gates_always_open: true}
deep_backward-2: {mistake last_layer_first: true}
deep_forward-1: {mistake output_activated: true}
deep_forward-3: {mistake forward_always_relu: true}
deep_forward-4: {mistake input_left_out: true}
deep_region_count-2: {mistake last_layer_folds_too: true}
discriminator_loss-1: {mistake halved_loss: true}
gram_matrices-1: {mistake divided_by_channels: true}
growth_bound-2: {mistake first_term_missing: true}
hmm_forward-1: {mistake transition_transposed: true}
input_gradient-2: {mistake summed_loss: true}
input_gradient-3: {mistake no_softmax: true}
input_gradient-4: {condition it is called again on the same tensor: true, mistake gradient_accumulates: true}
l1_gradient-3: {mistake l2_push: true}
l2_penalty-3: {condition `w` has more than one axis: true}
l2_solution-1: {mistake alpha_everywhere: true}
l2_solution-3: {mistake inverse_by_entry: true}
masked_cross_entropy-1: {mistake class_zero_dropped: true}
masked_cross_entropy-2: {mistake over_all_rows: true}
masked_cross_entropy-3: {condition no row is labelled: true, mistake nan_without_labels: true}
mlp_parameters-1: {mistake biases_of_the_inputs: true}
nearest_words-1: {mistake least_similar: true}
nearest_words-3: {mistake best_skipped: true}
nearest_words-4: {mistake excluded_too_late: true}
negative_sampling_loss-1: {mistake negatives_treated_as_real: true}
negative_sampling_loss-3: {condition the scores are far from 0: true, mistake loss_overflows: true}
negative_sampling_loss-4: {mistake summed_pairs: slip 2}
numerical_gradient-4: {condition `w` has more than one axis: true}
pca_reconstruction-1: {mistake least_variance: true}
pca_reconstruction-2: {mistake mean_not_restored: true}
perceptron_predict-1: {condition a score is exactly 0: true, mistake zero_score_is_positive: true}
perceptron_predict-2: {mistake zero_one_predictions: true}
perceptron_train-1: {mistake training_ignores_zero_scores: true}
perceptron_train-4: {mistake clean_epoch_not_recorded: true}
pseudo_labels-1: {condition a row is so sure that its confidence equals `threshold`: true, mistake strict_threshold: true}
relu_backward-1: {condition an entry of `z` is exactly 0: true, mistake open_at_zero: true}
sawtooth-3: {'condition an input lies outside [0, 1]': true, mistake negative_inputs_pass: true}
shallow_in_columns-1: {mistake output_bias_along_the_examples: true}
shallow_in_columns-2: {mistake output_not_squashed: true}
size_and_field-2: {mistake jump_not_accumulated: true}
skipgram_pairs-3: {mistake wraps_round: true}
soft_threshold-1: {mistake curvature_multiplied: true}
softmax-1: {mistake totals_misaligned: true}
softmax-3: {condition the rows are far apart: true, mistake one_shift_for_all: true}
softmax-4: {mistake over_the_batch: true}
softmax_cross_entropy-1: {mistake half_shifted: true}
targeted_fgsm-2: {mistake targeted_sign_omitted: true}
targeted_fgsm-4: {mistake targeted_unclipped: slip 2}
transfer_loss-1: {mistake style_from_content: true}
update_running-1: {mistake biased_running_variance: true}
update_running-2: {mistake deviation_stored: true}
vgg_parameters-1: {mistake side_not_squared: true}
vgg_parameters-3: {mistake every_kernel_is_three: true}
