/// CSV files as people save them.

#include "drivers/report/table.hpp"

#include <gmock/gmock.h>

#include "tests/support/files.hpp"

namespace eddyline::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Table table_of(std::string_view text, OpenLine open_line = OpenLine::row) {
  return read_table(Scratch().write("data.csv", text), open_line);
}

TEST(CsvTable, ReadsAlikeHoweverItWasSaved) {
  for (const char* text : {
           "y,u\n0.5,-1.25\n1,2e-3\n",
           "\xEF\xBB\xBFy,u\r\n0.5,-1.25\r\n1,0.002",
           "y,u\r0.5,-1.25\r1,0.002\r",
           "sep=;\r\ny;u;\r\n0,5;-1,25;\r\n1;2,0E-03;\r\n;;\r\n",
           "y\tu\n0,5\t−1,25\n1\t0,002\n",
           "\"y\",\"u\"\n\"0,5\",\"-1,25\"\n\"1\",\"0,002\"\n",
           "# From a 2\" pipe\n\n y , u \n +0.5 , -1.25 \n\n# The centre\n 1 , .002\n\n",
           "% Digitised\n#  y   u\n  5.0e-01  -1.25e+00\n  1.0e+00   2.0e-03\n",
           ",y,u,\"note,\nlong\"\n0,0.5,-1.25,\"a;b\"\n1,1,0.002,\xE9\n",
       }) {
    const Table table = table_of(text);
    EXPECT_THAT(table.numbers("y"), ElementsAre(0.5, 1)) << text;
    EXPECT_THAT(table.numbers("u"), ElementsAre(-1.25, 0.002)) << text;
  }
}

TEST(CsvTable, LeavesGapsAndKeepsNames) {
  const Table table = table_of("t,\"'=a,\"\"b\"\".u\"\n0,nan\n1,\n2\n3,#N/A\n4,5\n5,1.2", OpenLine::dropped);
  const auto gap = testing::IsNan();
  EXPECT_THAT(table.numbers("=a,\"b\".u"), ElementsAre(gap, gap, gap, gap, 5));
}

TEST(CsvTable, NamesWhatItCannotRead) {
  const auto refusal = [](std::string_view text) {
    try {
      table_of(text).numbers("u");
    } catch (const InputError& error) {
      return error.describe();
    }
    return std::string("accepted");
  };
  EXPECT_THAT(refusal("0,1\n2,3\n"), HasSubstr("data.csv:1: error: the columns have no names"));
  EXPECT_THAT(refusal("y,u\n0,5,1,25\n"), HasSubstr("data.csv:2: error: this row has 4 cells"));
  EXPECT_THAT(refusal("y,u\r\n0,1\r\n1,2 m/s\r\n"), HasSubstr("data.csv:3: error: '2 m/s' in the column 'u'"));
  EXPECT_THAT(refusal("y,u\n0.5,\"1,250\"\n"), HasSubstr("data.csv:2: error: some numbers have points"));
  EXPECT_THAT(refusal({"\xFF\xFEy\0,\0u\0", 8}), HasSubstr("UTF-16"));
}

}  // namespace
}  // namespace eddyline::report
