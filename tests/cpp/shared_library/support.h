#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include <suiro/suiro.h>

namespace suiro::test {

/// Gives each test a graph and a folder of its own.
class Model : public testing::Test {
 protected:
  Model() {
    graph_.set_seed(1);
    std::filesystem::create_directories(folder_);
  }
  ~Model() override { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ / name; }

  Session started() const {
    Session session(graph_);
    session.run({global_variables_initializer(), local_variables_initializer()});
    return session;
  }

  Graph graph_;
  GraphScope scope_{graph_};
  std::filesystem::path folder_ = std::filesystem::temp_directory_path() /
                                  ("suiro_model_" + std::to_string(std::random_device()()));
};

inline std::vector<double> numbers(const Tensor& tensor) {
  return tensor.cast(float64).to_vector<double>();
}

inline void expect_near(const Tensor& actual, const std::vector<double>& expected,
                        double tolerance = 1e-5) {
  const std::vector<double> values = numbers(actual);
  ASSERT_EQ(values.size(), expected.size()) << actual;
  for (std::size_t i = 0; i < values.size(); ++i) {
    EXPECT_NEAR(values[i], expected[i], tolerance) << "element " << i << " of " << actual;
  }
}

template <class Action>
void expect_error(Code code, const std::string& part, const Action& action) {
  try {
    action();
    ADD_FAILURE() << "nothing was thrown in place of: " << part;
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    EXPECT_NE(std::string(error.what()).find(part), std::string::npos) << error.what();
  }
}

inline std::vector<std::string> names_of(const std::vector<Variable>& variables) {
  std::vector<std::string> names;
  names.reserve(variables.size());
  for (const Variable& variable : variables) names.push_back(variable.name());
  return names;
}

using Names = std::vector<std::string>;

}  // namespace suiro::test
