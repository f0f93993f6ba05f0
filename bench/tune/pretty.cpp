// The module that is tuned: a use of nlohmann-json that also throws and catches.
#include <nlohmann/json.hpp>

std::string pretty(const std::string &source) {
  try {
    return nlohmann::json::parse(source).dump(2);
  } catch (const std::exception &error) {
    return error.what();
  }
}
