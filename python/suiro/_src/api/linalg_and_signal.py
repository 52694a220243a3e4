"""Linear algebra, signals and audio."""

from suiro._src.importing.registry import export

export("ops.audio_ops", "decode_wav encode_wav", to="tf.audio")

export("ops.fft_ops", "fft fft2d fft3d ifft ifft2d ifft3d", to="tf tf.signal tf.spectral")
export("ops.fft_ops", "irfft irfft2d irfft3d rfft rfft2d rfft3d", to="tf.signal tf.spectral")

export(
    "ops.linalg_ops",
    "cholesky cholesky_solve qr svd",
    to="tf tf.linalg tf.python.ops.linalg_ops",
)
export("ops.linalg_ops", "logdet lu slogdet", to="tf.linalg")
export("ops.linalg_ops", "cross", to="tf tf.linalg tf.python.ops.math_ops")
export(
    "ops.linalg_ops",
    "matrix_determinant",
    to="tf tf.python.ops.linalg_ops",
    alias="tf.linalg.det",
)
export("ops.linalg_ops", "matrix_inverse", to="tf tf.python.ops.linalg_ops", alias="tf.linalg.inv")
export("ops.linalg_ops", "matrix_solve", to="tf tf.python.ops.linalg_ops", alias="tf.linalg.solve")
export(
    "ops.linalg_ops",
    "matrix_solve_ls",
    to="tf tf.python.ops.linalg_ops",
    alias="tf.linalg.lstsq",
)
export(
    "ops.linalg_ops",
    "matrix_triangular_solve",
    to="tf tf.python.ops.linalg_ops",
    alias="tf.linalg.triangular_solve",
)
export(
    "ops.linalg_ops",
    "self_adjoint_eig",
    to="tf tf.python.ops.linalg_ops",
    alias="tf.linalg.eigh",
)
export(
    "ops.linalg_ops",
    "self_adjoint_eigvals",
    to="tf tf.python.ops.linalg_ops",
    alias="tf.linalg.eigvalsh",
)

export(
    "ops.linear_operators",
    "LinearOperator LinearOperatorComposition LinearOperatorDiag LinearOperatorFullMatrix "
    "LinearOperatorIdentity LinearOperatorScaledIdentity",
    to="tf.linalg tf.contrib.linalg",
)
export("ops.linear_operators", "adjoint matvec", to="tf.linalg")
export("ops.linear_operators", "trace", to="tf tf.linalg tf.python.ops.math_ops")
export(
    "ops.linear_operators",
    "LinearOperatorLowerTriangular",
    to="tf.linalg tf.contrib.linalg",
    alias="tf.contrib.linalg.LinearOperatorTriL",
)

export("ops.matmul_ops", "matmul tensordot", to="tf tf.linalg tf.python.ops.math_ops")
export(
    "ops.matmul_ops",
    "einsum",
    to="tf tf.linalg tf.python.ops.linalg_ops tf.python.ops.special_math_ops",
)

export(
    "ops.signal_ops",
    "frame hamming_window hann_window inverse_stft inverse_stft_window_fn "
    "linear_to_mel_weight_matrix mfccs_from_log_mel_spectrograms overlap_and_add stft",
    to="tf.signal tf.contrib.signal",
)
export("ops.signal_ops", "dct idct", to="tf.signal tf.spectral tf.contrib.signal")

export("ops.fft_ops", "fftshift ifftshift", to="tf.signal")
export("ops.linalg_ops", "expm matrix_rank pinv tridiagonal_matmul", to="tf.linalg")
export("ops.reduction_ops", "normalize", to="tf.linalg")

export("ops.linear_operators", "LinearOperatorAdjoint LinearOperatorInversion", to="tf.linalg")
export(
    "ops.structured_operators",
    "LinearOperatorBlockDiag LinearOperatorHouseholder LinearOperatorKronecker "
    "LinearOperatorLowRankUpdate LinearOperatorToeplitz LinearOperatorZeros",
    to="tf.linalg",
)
