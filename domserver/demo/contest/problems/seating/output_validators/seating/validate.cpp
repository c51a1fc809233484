// Usage: validate input answer feedback_dir/ < team_output
#include <algorithm>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <string>

constexpr int ACCEPTED = 42, WRONG_ANSWER = 43, JUDGING_ERROR = 1;
constexpr int LONGEST_WORD = 2000;  // more than any plan, so a flood of output is never stored

int main(int argc, char **argv) {
    if (argc < 4) return JUDGING_ERROR;
    std::ifstream input(argv[1]), answer(argv[2]);
    std::ofstream message(std::string(argv[3]) + "/judgemessage.txt");
    auto finish = [&](int status, const char *reason) {
        message << reason << '\n';
        return status;
    };

    std::string guests, expected, plan;
    if (!(input >> guests) || !(answer >> expected))
        return finish(JUDGING_ERROR, "Cannot read the test case.");
    if (!(std::cin >> std::setw(LONGEST_WORD) >> plan))
        return finish(WRONG_ANSWER, "There is no output.");
    if (char extra; std::cin >> extra) return finish(WRONG_ANSWER, "There is too much output.");

    if (plan == "impossible")
        return plan == expected ? ACCEPTED : finish(WRONG_ANSWER, "A plan exists.");
    if (std::adjacent_find(plan.begin(), plan.end()) != plan.end())
        return finish(WRONG_ANSWER, "Two neighbours are from the same school.");
    std::sort(guests.begin(), guests.end());
    std::sort(plan.begin(), plan.end());
    if (plan != guests) return finish(WRONG_ANSWER, "The plan does not seat exactly the guests.");
    if (expected == "impossible")
        return finish(JUDGING_ERROR, "The team found a plan where the jury has none.");
    return ACCEPTED;
}
