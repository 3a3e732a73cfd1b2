#include "client/sdk/cpp/spool_file.h"

#include <cstddef>
#include <cstdint>

namespace playvane::sdk {
namespace {

// A record's header is these two numbers, both little-endian.
constexpr size_t kLengthBytes = 4;
constexpr size_t kChecksumBytes = 8;
constexpr size_t kHeaderBytes = kLengthBytes + kChecksumBytes;

// 64-bit FNV-1a. zlib's CRC would bring symbols that engines have their own copies of.
uint64_t RecordChecksum(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

void AppendLittleEndian(uint64_t number, size_t size, std::string& bytes) {
  for (size_t i = 0; i < size; ++i) bytes += static_cast<char>(number >> (8 * i));
}

uint64_t ReadLittleEndian(std::string_view bytes) {
  uint64_t number = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    number |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
  }
  return number;
}

}  // namespace

std::string FrameRecord(std::string_view record) {
  std::string bytes;
  AppendLittleEndian(record.size(), kLengthBytes, bytes);
  AppendLittleEndian(RecordChecksum(record), kChecksumBytes, bytes);
  bytes += record;
  return bytes;
}

std::vector<std::string_view> TakeRecords(std::string_view& bytes) {
  std::vector<std::string_view> records;
  while (bytes.size() >= kHeaderBytes) {
    const auto length = static_cast<size_t>(ReadLittleEndian(bytes.substr(0, kLengthBytes)));
    const uint64_t checksum = ReadLittleEndian(bytes.substr(kLengthBytes, kChecksumBytes));
    const std::string_view record = bytes.substr(kHeaderBytes, length);
    if (record.size() != length || RecordChecksum(record) != checksum) break;
    records.push_back(record);
    bytes.remove_prefix(kHeaderBytes + length);
  }
  return records;
}

}  // namespace playvane::sdk
