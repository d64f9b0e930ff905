// Interprets the PTX that internal/value/expression writes for a formula.

#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <sstream>
#include <string>
#include <vector>

template <class To, class From> To reinterpret(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

class Formula {
  union Register {
    double real;
    uint64_t bits;
  };
  using R = Register;
  using Operation = void (*)(R &result, R a, R b, R c);
  struct Step {
    Operation operation;
    size_t operands[4];
  };

  std::vector<Step> steps;
  std::map<std::string, size_t> places{{"i", 0}, {"term", 1}};
  std::vector<Register> initial{{}, {}};

  // A literal is a register that starts with its value.
  size_t place(const std::string &operand) {
    if (places.emplace(operand, initial.size()).second) initial.push_back({.bits = strtoull(operand.c_str(), nullptr, 0)});
    return places[operand];
  }

public:
  static Formula within(std::string ptx) {
#define DOES(statement) [](R &r, [[maybe_unused]] R a, [[maybe_unused]] R b, [[maybe_unused]] R c) { statement; }
    static const std::map<std::string, Operation> operations = {
        {"mov.b64", DOES(r = a)},
        {"selp.b64", DOES(r = c.bits ? a : b)},
        {"sqrt.rn.f64", DOES(r.real = std::sqrt(a.real))},
        {"cvt.rni.f64.f64", DOES(r.real = std::nearbyint(a.real))},
        {"add.rn.f64", DOES(r.real = a.real + b.real)},
        {"sub.rn.f64", DOES(r.real = a.real - b.real)},
        {"mul.rn.f64", DOES(r.real = a.real * b.real)},
        {"div.rn.f64", DOES(r.real = a.real / b.real)},
        {"fma.rn.f64", DOES(r.real = std::fma(a.real, b.real, c.real))},
        {"setp.lt.f64", DOES(r.bits = a.real < b.real)},
        {"setp.eq.f64", DOES(r.bits = a.real == b.real)},
        {"and.b64", DOES(r.bits = a.bits & b.bits)},
        {"or.b64", DOES(r.bits = a.bits | b.bits)},
        {"xor.b64", DOES(r.bits = a.bits ^ b.bits)},
        {"shl.b64", DOES(r.bits = a.bits << b.bits)},
        {"shr.b64", DOES(r.bits = a.bits >> b.bits)},
    };
    Formula formula;
    size_t start = ptx.find("// FORMULA");
    if (start == std::string::npos) return formula;
    std::istringstream lines(ptx.substr(start, ptx.find('}', start) - start));
    for (std::string line, word; getline(lines, line);) {
      std::istringstream words(line);
      if (!(words >> word) || word == "//" || word == ".reg") continue;
      Step step{operations.at(word), {}};
      for (size_t *operand = step.operands; words >> word;) *operand++ = formula.place(word.substr(0, word.size() - 1));
      formula.steps.push_back(step);
    }
    return formula;
  }

  double termAt(double i) const {
    std::vector<Register> r = initial;
    r[0].real = i;
    for (auto &[operation, at] : steps) operation(r[at[0]], r[at[1]], r[at[2]], r[at[3]]);
    return r[1].real;
  }
};
