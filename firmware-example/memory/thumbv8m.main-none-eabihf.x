/* QEMU's mps2-an505, at the secure addresses. */
MEMORY
{
  FLASH : ORIGIN = 0x10000000, LENGTH = 4096K
  RAM : ORIGIN = 0x38000000, LENGTH = 4096K
}
