// Formats a JSON file, whole and cut short. It uses the library itself too, so the linker has inline functions to merge.
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

std::string pretty(const std::string &source);

int main(int, char **argv) {
  std::stringstream file;
  file << std::ifstream(argv[1]).rdbuf();
  const std::string source = file.str();
  for (size_t cut = 0; cut < 60; cut++) std::cout << std::hash<std::string>()(pretty(source.substr(0, source.size() - cut))) << '\n';
  std::cout << pretty(R"([1e400, 2])") << pretty(R"(["\ud83d\ude00 \u00e9", -0.1e-7, 18446744073709551615, null])") << '\n';
#ifdef SHARES_INLINE_FUNCTIONS
  std::cout << nlohmann::json::parse(source).dump(1).size() << '\n';
#endif
}
