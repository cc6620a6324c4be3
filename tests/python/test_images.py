import numpy as np
import pytest
import shoal
from numpy.testing import assert_array_equal

PHOTO = np.arange(5 * 6 * 4, dtype=np.uint8).reshape(5, 6, 4)


@pytest.mark.parametrize(
    ("data", "kind", "format"),
    [
        (PHOTO, "2d", "rgba8unorm"),
        (PHOTO[..., 0].astype(np.float32), "2d", "r32float"),
        (PHOTO.astype(np.uint32), "3d", "r32uint"),
    ],
)
def test_an_image_takes_its_format_from_its_data(data, kind, format):
    image = shoal.image(data, kind=kind)
    assert (image.format, image.shape, image.dtype) == (format, data.shape, data.dtype)
    assert_array_equal(image, data)


def test_slices_are_written_copied_and_read():
    image, expected = shoal.image(PHOTO), PHOTO.copy()
    image[1:3, 2:] = expected[1:3, 2:] = (1, 2, 3, 4)
    image[4:] = image[:1]
    expected[4:] = expected[:1]
    array = shoal.empty((2, 6, 4), np.uint8)
    image[1:3].copy_to(array)
    assert_array_equal(array, expected[1:3])
    image[2:4] = array
    expected[2:4] = array.read()
    assert_array_equal(image.read(), expected)


def test_a_kernel_samples_one_image_into_a_level_of_another(glsl):
    kernel = glsl(
        "layout(binding = 0) uniform sampler2D photo;"
        "layout(binding = 1, r32f) writeonly uniform image2D result;",
        "imageStore(result, ivec2(i, 0), textureLod(photo, vec2(0.5 * i + 0.3, 0.5), 0));",
    )
    photo = shoal.image(np.float32([[1, 2]]))
    result = shoal.blank_image((2, 8), "r32float", levels=2)
    kernel(4, photo=(photo, shoal.Sampler("nearest", "repeat")), result=result.level(1))
    assert result.level(1).read().tolist() == [[1, 2, 1, 2]]
    assert not result.read().any()
    with pytest.raises(ValueError, match="crop"):
        kernel(4, photo=photo, result=result[:, :4])


def test_data_that_no_format_holds_is_refused():
    with pytest.raises(ValueError, match="1, 2 or 4 channels"):
        shoal.image(PHOTO[..., :3])
    with pytest.raises(ValueError, match="not the shape"):
        shoal.image(PHOTO, "rg8unorm")
    with pytest.raises(ValueError, match="not an image format"):
        shoal.blank_image((1, 1), "rgb8")
