"""Canny on a batch of PyTorch tensors, on the GPU if there is one.

python canny_torch.py IMAGE...    prints each image's share of edge pixels
"""

import sys

import cv2
import torch
import voxpix

files = sys.argv[1:]
images = [cv2.imread(file, cv2.IMREAD_GRAYSCALE) for file in files]
if any(image is None for image in images) or len({image.shape for image in images}) != 1:
    sys.exit("name one or more images of one size")
batch = torch.stack([torch.from_numpy(image) for image in images])[:, None]  # N × 1 × H × W
batch = batch.to("cuda" if torch.cuda.is_available() else "cpu")

edges = voxpix.canny(batch, 50, 150)  # a tensor of that shape, on that device

shares = (edges > 0).float().mean(dim=(1, 2, 3))
for file, share in zip(files, shares.tolist(), strict=True):
    print(f"{file}: {share:.4f}")
