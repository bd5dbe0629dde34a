cmake_minimum_required(VERSION 3.16)
project(ffmpeg_image_transport_msgs)
include(../interfaces.cmake)
