#!/usr/bin/env bash
# in-guest.sh KERNEL BUILD HERE: runs exchange.sh in QEMU, with the host's programs, for a host that has no vcan.
set -euo pipefail
kernel=$1
modules="virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci netfs fscache 9pnet 9pnet_virtio 9p
    can can-raw can-dev vcan"

mkdir -p root/{bin,dev,proc,tmp,usr,build,here,etc}
cp "$(command -v busybox)" root/bin/
for module in $modules; do cp "$kernel/$module.ko" root/; done
ln -s usr/lib root/lib
ln -s usr/lib64 root/lib64
cat >root/init <<END
#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t devtmpfs dev /dev
for module in ${modules//$'\n'/}; do insmod /\$module.ko; done
for share in usr build here; do mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000 \$share /\$share; done
cd /tmp
PATH=/usr/bin:/bin /usr/bin/dash /here/exchange.sh /build /here
poweroff -f
END
chmod +x root/init
(cd root && find . | cpio --quiet -o -H newc) >initrd

shares=()
for share in usr=/usr build="$2" here="$3"; do
    shares+=(-virtfs "local,path=${share#*=},mount_tag=${share%%=*},security_model=none,readonly=on")
done
timeout 550 qemu-system-x86_64 -accel tcg -cpu max -m 512 -nic none -nographic -no-reboot -kernel "$kernel/vmlinuz" \
    -initrd initrd -append "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests" "${shares[@]}"
