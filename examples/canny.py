"""Canny in place of OpenCV's:  python canny.py IMAGE EDGES.png"""

import sys

import cv2
import voxpix

image_file, edges_file = sys.argv[1:]
image = cv2.imread(image_file, cv2.IMREAD_GRAYSCALE)
if image is None:
    sys.exit(f"{image_file} is no image")
edges = voxpix.canny(image, 50, 150)  # was cv2.Canny(image, 50, 150)
if not cv2.imwrite(edges_file, edges):
    sys.exit(f"{edges_file} cannot be written")
