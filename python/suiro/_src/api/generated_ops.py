"""TensorFlow's `gen_*_ops` modules, whose functions each add one node."""

from suiro._src.importing.registry import export

_FUNCTIONS = {
    "array": "_slice batch_to_space batch_to_space_nd bitcast broadcast_args "
    "broadcast_gradient_args broadcast_to check_numerics concat "
    "concat_offset concat_v2 const depth_to_space diag diag_part "
    "edit_distance ensure_shape expand_dims extract_image_patches "
    "fake_quant_with_min_max_args fake_quant_with_min_max_args_gradient "
    "fake_quant_with_min_max_vars fake_quant_with_min_max_vars_gradient "
    "fake_quant_with_min_max_vars_per_channel "
    "fake_quant_with_min_max_vars_per_channel_gradient fill gather "
    "gather_nd gather_v2 identity identity_n invert_permutation "
    "list_diff lower_bound matrix_band_part matrix_diag "
    "matrix_diag_part matrix_set_diag mirror_pad mirror_pad_grad "
    "one_hot ones_like pack pad pad_v2 placeholder "
    "placeholder_with_default prevent_gradient rank ref_identity "
    "reshape resource_strided_slice_assign reverse_sequence reverse_v2 "
    "scatter_nd shape shape_n size space_to_batch space_to_batch_nd "
    "space_to_depth split split_v squeeze stop_gradient strided_slice "
    "strided_slice_assign strided_slice_grad tile transpose unique "
    "unique_with_counts unpack upper_bound where zeros_like",
    "audio": "audio_spectrogram decode_wav encode_wav mfcc",
    "bitwise": "bitwise_and bitwise_or bitwise_xor invert left_shift right_shift",
    "candidate_sampling": "all_candidate_sampler compute_accidental_hits "
    "fixed_unigram_candidate_sampler log_uniform_candidate_sampler "
    "uniform_candidate_sampler",
    "control_flow": "_exit control_trigger enter loop_cond merge next_iteration no_op "
    "ref_enter ref_exit ref_merge ref_next_iteration ref_switch switch",
    "ctc": "ctc_beam_search_decoder ctc_greedy_decoder ctc_loss",
    "data_flow": "dynamic_partition dynamic_stitch fifo_queue_v2 "
    "padding_fifo_queue_v2 parallel_dynamic_stitch queue_close_v2 "
    "queue_dequeue_many_v2 queue_dequeue_up_to_v2 queue_dequeue_v2 "
    "queue_enqueue_many_v2 queue_enqueue_v2 queue_is_closed_v2 "
    "queue_size_v2 random_shuffle_queue_v2 stack_pop_v2 stack_push_v2 "
    "stack_v2 tensor_array_close_v3 tensor_array_concat_v3 "
    "tensor_array_gather_v3 tensor_array_grad_v3 tensor_array_read_v3 "
    "tensor_array_scatter_v3 tensor_array_size_v3 tensor_array_split_v3 "
    "tensor_array_v3 tensor_array_write_v3",
    "image": "adjust_contrastv2 adjust_hue adjust_saturation crop_and_resize "
    "crop_and_resize_grad_boxes crop_and_resize_grad_image "
    "decode_and_crop_jpeg decode_bmp decode_gif decode_jpeg decode_png "
    "draw_bounding_boxes encode_jpeg encode_png extract_glimpse "
    "extract_jpeg_shape hsv_to_rgb non_max_suppression "
    "non_max_suppression_v2 non_max_suppression_v3 "
    "non_max_suppression_v4 non_max_suppression_v5 resize_area "
    "resize_bicubic resize_bicubic_grad resize_bilinear "
    "resize_bilinear_grad resize_nearest_neighbor "
    "resize_nearest_neighbor_grad rgb_to_hsv "
    "sample_distorted_bounding_box_v2",
    "io": "fixed_length_record_reader_v2 identity_reader_v2 matching_files "
    "merge_v2_checkpoints read_file reader_num_records_produced_v2 "
    "reader_num_work_units_completed_v2 reader_read_up_to_v2 "
    "reader_read_v2 reader_reset_v2 restore restore_slice restore_v2 "
    "save save_slices save_v2 sharded_filename sharded_filespec "
    "text_line_reader_v2 tf_record_reader_v2 whole_file_reader_v2 "
    "write_file",
    "linalg": "cholesky log_matrix_determinant matrix_determinant matrix_inverse "
    "matrix_solve matrix_triangular_solve qr self_adjoint_eig_v2 svd",
    "list": "empty_tensor_list tensor_list_concat tensor_list_concat_v2 "
    "tensor_list_element_shape tensor_list_from_tensor "
    "tensor_list_gather tensor_list_get_item tensor_list_length "
    "tensor_list_pop_back tensor_list_push_back tensor_list_reserve "
    "tensor_list_resize tensor_list_scatter "
    "tensor_list_scatter_into_existing_list tensor_list_scatter_v2 "
    "tensor_list_set_item tensor_list_split tensor_list_stack",
    "logging": "_assert _print audio_summary_v2 histogram_summary image_summary "
    "merge_summary scalar_summary tensor_summary_v2 timestamp",
    "lookup": "hash_table hash_table_v2 initialize_table "
    "initialize_table_from_text_file initialize_table_from_text_file_v2 "
    "initialize_table_v2 lookup_table_export lookup_table_export_v2 "
    "lookup_table_find lookup_table_find_v2 lookup_table_import "
    "lookup_table_import_v2 lookup_table_insert lookup_table_insert_v2 "
    "lookup_table_remove_v2 lookup_table_size lookup_table_size_v2 "
    "mutable_hash_table mutable_hash_table_of_tensors "
    "mutable_hash_table_of_tensors_v2 mutable_hash_table_v2",
    "manip": "roll",
    "math": "_abs _all _any _complex _max _min _pow _range _sum accumulate_nv2 "
    "acos acosh add add_n add_v2 angle arg_max arg_min asin asinh atan "
    "atan2 atanh batch_mat_mul batch_mat_mul_v2 bessel_i0e bessel_i1e "
    "betainc bincount bucketize cast ceil complex_abs conj cos cosh "
    "cross cumprod cumsum digamma div div_no_nan equal erf erfc "
    "euclidean_norm exp expm1 floor floor_div floor_mod greater "
    "greater_equal igamma igamma_grad_a igammac imag inv is_finite "
    "is_inf is_nan less less_equal lgamma lin_space log log1p "
    "logical_and logical_not logical_or mat_mul maximum mean minimum "
    "mod mul mul_no_nan neg not_equal polygamma prod real real_div "
    "reciprocal reciprocal_grad rint round rsqrt rsqrt_grad segment_max "
    "segment_mean segment_min segment_prod segment_sum select select_v2 "
    "sigmoid sigmoid_grad sign sin sinh sparse_segment_mean "
    "sparse_segment_mean_with_num_segments sparse_segment_sqrt_n "
    "sparse_segment_sqrt_n_with_num_segments sparse_segment_sum "
    "sparse_segment_sum_with_num_segments sqrt sqrt_grad square "
    "squared_difference sub tan tanh tanh_grad truncate_div "
    "truncate_mod unsorted_segment_max unsorted_segment_min "
    "unsorted_segment_prod unsorted_segment_sum xdivy xlogy zeta",
    "nn": "_batch_norm_with_global_normalization _fused_batch_norm avg_pool "
    "avg_pool3d avg_pool3d_grad avg_pool_grad bias_add bias_add_grad "
    "conv2d conv2d_backprop_filter conv2d_backprop_input conv3d "
    "conv3d_backprop_filter_v2 conv3d_backprop_input_v2 "
    "depthwise_conv2d_native depthwise_conv2d_native_backprop_filter "
    "depthwise_conv2d_native_backprop_input dilation2d "
    "dilation2d_backprop_filter dilation2d_backprop_input elu elu_grad "
    "fused_batch_norm_grad fused_batch_norm_grad_v2 "
    "fused_batch_norm_grad_v3 fused_batch_norm_v2 fused_batch_norm_v3 "
    "in_top_k in_top_kv2 l2_loss leaky_relu leaky_relu_grad log_softmax "
    "lrn lrn_grad max_pool max_pool3d max_pool3d_grad max_pool_grad "
    "max_pool_grad_grad relu relu6 relu6_grad relu_grad selu selu_grad "
    "softmax softmax_cross_entropy_with_logits softplus softplus_grad "
    "softsign softsign_grad sparse_softmax_cross_entropy_with_logits "
    "top_k top_kv2",
    "parsing": "decode_csv decode_raw parse_example parse_sequence_example "
    "parse_single_example parse_single_sequence_example parse_tensor "
    "serialize_tensor string_to_number",
    "random": "multinomial random_gamma random_gamma_grad random_poisson_v2 "
    "random_shuffle random_standard_normal random_uniform "
    "random_uniform_int truncated_normal",
    "resource_variable": "assign_add_variable_op assign_sub_variable_op assign_variable_op "
    "read_variable_op resource_gather resource_scatter_add "
    "resource_scatter_div resource_scatter_max resource_scatter_min "
    "resource_scatter_mul resource_scatter_sub resource_scatter_update "
    "var_handle_op var_is_initialized_op variable_shape",
    "set": "dense_to_dense_set_operation dense_to_sparse_set_operation "
    "set_size sparse_to_sparse_set_operation",
    "sparse": "sparse_add sparse_add_grad sparse_concat sparse_cross "
    "sparse_dense_cwise_add sparse_dense_cwise_div "
    "sparse_dense_cwise_mul sparse_fill_empty_rows sparse_reduce_max "
    "sparse_reduce_sum sparse_reorder sparse_reshape sparse_slice "
    "sparse_softmax sparse_tensor_dense_add sparse_tensor_dense_mat_mul "
    "sparse_to_dense",
    "spectral": "fft fft2d fft3d ifft ifft2d ifft3d irfft irfft2d irfft3d rfft rfft2d rfft3d",
    "state": "assign assign_add assign_sub count_up_to is_variable_initialized "
    "resource_count_up_to resource_scatter_nd_add "
    "resource_scatter_nd_sub resource_scatter_nd_update scatter_add "
    "scatter_div scatter_max scatter_min scatter_mul scatter_nd_add "
    "scatter_nd_sub scatter_nd_update scatter_sub scatter_update "
    "variable variable_v2",
    "stateless_random": "stateless_multinomial stateless_random_normal "
    "stateless_random_uniform stateless_random_uniform_int "
    "stateless_truncated_normal",
    "string": "as_string decode_base64 encode_base64 reduce_join regex_full_match "
    "regex_replace static_regex_full_match static_regex_replace "
    "string_format string_join string_length string_lower "
    "string_n_grams string_split string_split_v2 string_strip "
    "string_to_hash_bucket string_to_hash_bucket_fast string_upper "
    "substr",
}

for _area, _names in _FUNCTIONS.items():
    # Before TensorFlow 1.7, many of the names had an underscore in front.
    _older = " ".join(f"_{name}" for name in _names.split() if name[0] != "_")
    export("framework.gen_ops", f"{_names} {_older}", to=f"tf.python.ops.gen_{_area}_ops")
