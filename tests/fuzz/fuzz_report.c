// The driver's reports of warps: their sizes, then a report that is applied twice, as updates are.
#include "backend/target/live/driver/device_report.h"
#include "tests/fuzz/fuzz.h"

enum { SM_COUNT = 132 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static ReportedSm sms[SM_COUNT];
  DriverReportSizes sizes;
  if (!bytes_copy((Bytes){data, size}, 0, &sizes, sizeof sizes)) return 0;
  const Bytes report = {data + sizeof sizes, size - sizeof sizes};
  for (size_t sm = 0; sm < SM_COUNT; sm++) sms[sm].valid = sms[sm].trapped = 0;
  if (device_report_apply(&sizes, report, sms, SM_COUNT)) device_report_apply(&sizes, report, sms, SM_COUNT);
  return 0;
}
