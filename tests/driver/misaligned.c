// A plugin for QEMU that prints the address of each instruction that makes a misaligned access. No package
// has the header of the interface, so this declares the few parts that it needs.
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

int qemu_plugin_version = PLUGIN_VERSION;  // Each QEMU takes only some.

size_t qemu_plugin_tb_n_insns(const void* block);
void* qemu_plugin_tb_get_insn(const void* block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const void* instruction);
unsigned qemu_plugin_mem_size_shift(uint32_t access);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*callback)(uint64_t, void*));
void qemu_plugin_register_vcpu_mem_cb(void* instruction,
                                      void (*callback)(unsigned, uint32_t, uint64_t, void*), int flags,
                                      int kinds, void* datum);

static void OnAccess(unsigned processor, uint32_t access, uint64_t address, void* pc) {
  static char reported[1 << 20];
  char* once = &reported[(uintptr_t)pc % sizeof(reported)];
  if (address % (1U << qemu_plugin_mem_size_shift(access)) == 0 || *once) return;
  *once = 1;
  fprintf(stderr, "misaligned access at %p\n", pc);
}

static void OnTranslation(uint64_t plugin, void* block) {
  const int reads_and_writes = 3;
  for (size_t index = 0; index < qemu_plugin_tb_n_insns(block); ++index) {
    void* instruction = qemu_plugin_tb_get_insn(block, index);
    qemu_plugin_register_vcpu_mem_cb(instruction, OnAccess, 0, reads_and_writes,
                                     (void*)qemu_plugin_insn_vaddr(instruction));
  }
}

int qemu_plugin_install(uint64_t plugin, const void* info, int argc, char** argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, OnTranslation);
  return 0;
}
