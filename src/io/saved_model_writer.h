// Writing SavedModels, for both languages. Messages cross to the bindings as bytes.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "suiro/saved_model.h"

namespace suiro {

namespace proto {
class MetaGraphDef;
class SavedModel;
}  // namespace proto

namespace io {

inline constexpr const char* kVariablesPrefix = "variables/variables";
inline constexpr const char* kAssetsFolder = "assets";
inline constexpr const char* kAssetsKey = "saved_model_assets";
inline constexpr const char* kMainOpKey = "saved_model_main_op";

/// What makes a MetaGraph one of a SavedModel's.
struct ServingParts {
  std::vector<std::string> tags;
  /// The bytes of each SignatureDef.
  std::map<std::string, std::string> signatures;
  std::vector<Output> assets;
  Operation main_op;
};

/// Misuse throws kFailedPrecondition.
class SavedModelWriter {
 public:
  /// Throws kAlreadyExists unless `folder` is new or empty.
  explicit SavedModelWriter(std::string folder);

  /// Where the caller is to save the variables, before it adds the first graph.
  std::string variables_prefix() const;
  /// Throws unless the first graph has been added.
  void require_variables() const;

  /// Also copies the assets.
  void add(proto::MetaGraphDef meta, const ServingParts& parts);
  void add_bytes(std::string_view meta, const ServingParts& parts);

  /// Writes the main file, and gives its path. A folder that has that file is whole.
  std::string save(bool as_text) const;

 private:
  std::string copy_asset(Output asset) const;

  std::string folder_;
  std::shared_ptr<proto::SavedModel> model_;
};

}  // namespace io
}  // namespace suiro
