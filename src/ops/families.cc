// The list of op families. They are registered by explicit calls, since a static archive drops
// objects that only register themselves.
#include "graph/registry.h"

namespace suiro {

void register_basic_ops(Registry& ops);
void register_diagonal_ops(Registry& ops);
void register_gathering_ops(Registry& ops);
void register_joining_ops(Registry& ops);
void register_random_ops(Registry& ops);
void register_rearranging_ops(Registry& ops);
void register_searching_ops(Registry& ops);
void register_string_ops(Registry& ops);
void register_string_format_ops(Registry& ops);
void register_list_ops(Registry& ops);
void register_table_ops(Registry& ops);
void register_sparse_ops(Registry& ops);
void register_sparse_math_ops(Registry& ops);
void register_block_ops(Registry& ops);
void register_resizing_ops(Registry& ops);
void register_signal_ops(Registry& ops);
void register_candidate_ops(Registry& ops);
void register_color_ops(Registry& ops);
void register_image_file_ops(Registry& ops);
void register_solving_ops(Registry& ops);
void register_volume_ops(Registry& ops);
void register_ctc_ops(Registry& ops);
void register_box_ops(Registry& ops);
void register_rejection_ops(Registry& ops);
void register_bit_ops(Registry& ops);
void register_bucket_ops(Registry& ops);
void register_crossing_ops(Registry& ops);
void register_segment_ops(Registry& ops);
void register_shape_ops(Registry& ops);
void register_slicing_ops(Registry& ops);
void register_file_ops(Registry& ops);
void register_summary_ops(Registry& ops);
void register_parsing_ops(Registry& ops);
void register_queue_ops(Registry& ops);
void register_reader_ops(Registry& ops);
void register_csv_ops(Registry& ops);
void register_collective_ops(Registry& ops);
void register_dataset_ops(Registry& ops);
void register_iterator_ops(Registry& ops);
void register_flow_ops(Registry& ops);
void register_stack_ops(Registry& ops);
void register_tensor_array_ops(Registry& ops);
void register_host_function_ops(Registry& ops);
void register_debug_ops(Registry& ops);
void register_assign_ops(Registry& ops);
void register_training_ops(Registry& ops);
void register_decomposition_ops(Registry& ops);
void register_variable_row_ops(Registry& ops);
void register_activation_ops(Registry& ops);
void register_arithmetic_ops(Registry& ops);
void register_conversion_ops(Registry& ops);
void register_logic_ops(Registry& ops);
void register_reduction_ops(Registry& ops);
void register_sequence_ops(Registry& ops);
void register_unary_ops(Registry& ops);
void register_matmul_ops(Registry& ops);
void register_convolution_ops(Registry& ops);
void register_pooling_ops(Registry& ops);
void register_softmax_ops(Registry& ops);
void register_bias_ops(Registry& ops);
void register_batch_norm_ops(Registry& ops);

const Registry& registry() {
  // Never destroyed: other threads may still run graphs while the process exits.
  static const Registry* const instance = [] {
    auto* ops = new Registry;
    register_basic_ops(*ops);
    register_diagonal_ops(*ops);
    register_gathering_ops(*ops);
    register_joining_ops(*ops);
    register_random_ops(*ops);
    register_rearranging_ops(*ops);
    register_searching_ops(*ops);
    register_string_ops(*ops);
    register_string_format_ops(*ops);
    register_list_ops(*ops);
    register_table_ops(*ops);
    register_sparse_ops(*ops);
    register_sparse_math_ops(*ops);
    register_block_ops(*ops);
    register_resizing_ops(*ops);
    register_signal_ops(*ops);
    register_candidate_ops(*ops);
    register_color_ops(*ops);
    register_image_file_ops(*ops);
    register_solving_ops(*ops);
    register_volume_ops(*ops);
    register_ctc_ops(*ops);
    register_box_ops(*ops);
    register_rejection_ops(*ops);
    register_bit_ops(*ops);
    register_bucket_ops(*ops);
    register_crossing_ops(*ops);
    register_segment_ops(*ops);
    register_shape_ops(*ops);
    register_slicing_ops(*ops);
    register_file_ops(*ops);
    register_summary_ops(*ops);
    register_parsing_ops(*ops);
    register_queue_ops(*ops);
    register_reader_ops(*ops);
    register_csv_ops(*ops);
    register_collective_ops(*ops);
    register_dataset_ops(*ops);
    register_iterator_ops(*ops);
    register_flow_ops(*ops);
    register_stack_ops(*ops);
    register_tensor_array_ops(*ops);
    register_host_function_ops(*ops);
    register_debug_ops(*ops);
    register_assign_ops(*ops);
    register_training_ops(*ops);
    register_decomposition_ops(*ops);
    register_variable_row_ops(*ops);
    register_activation_ops(*ops);
    register_arithmetic_ops(*ops);
    register_conversion_ops(*ops);
    register_logic_ops(*ops);
    register_reduction_ops(*ops);
    register_sequence_ops(*ops);
    register_unary_ops(*ops);
    register_matmul_ops(*ops);
    register_convolution_ops(*ops);
    register_pooling_ops(*ops);
    register_softmax_ops(*ops);
    register_bias_ops(*ops);
    register_batch_norm_ops(*ops);
    return ops;
  }();
  return *instance;
}

}  // namespace suiro
