/* The command line defines `flash`, `ram` and `stack_top`. */
ENTRY(start)

SECTIONS
{
  .text flash : { KEEP(*(.vectors*)) *(.literal* .text*) *(.rodata* .srodata*) }
  .bss ram (NOLOAD) : { *(.bss* .sbss*) }
  /DISCARD/ : { *(.ARM.exidx* .eh_frame) }
}
